//! An entry point: it translates the arguments, calls the library, and translates what that has set.

use super::{Mpich, is_int_handle, profiled, standard};
use crate::*;

/// `special.c` has these, and calls the generated one as `plain_NAME`.
const SPECIAL: [&str; 11] = [
    "MPI_Abi_get_version",
    "MPI_Comm_get_attr",
    "MPI_Attr_get",
    "MPI_Win_get_attr",
    "MPI_Error_class",
    "MPI_Error_string",
    "MPI_Type_get_contents",
    "MPI_Type_create_struct",
    "MPI_T_pvar_handle_alloc",
    "MPI_Comm_spawn",
    "MPI_Comm_spawn_multiple",
];

/// The statements of a body, around the call. An argument `x` is translated into `x_`.
#[derive(Default)]
struct Body {
    /// These may fail, so they come before anything is allocated.
    lengths: Vec<String>,
    before: Vec<String>,
    after: Vec<String>,
}

impl Mpich<'_> {
    /// What goes into a header, and what into a source.
    pub(super) fn entry_point(&self, function: &Function, form: Form) -> (String, String) {
        let name = format!("{}{}", function.name, form.suffix());
        let prototype = c::prototype(self.api, function, form);
        if name.ends_with("_toint") || name.ends_with("_fromint") {
            return (String::new(), self.conversion(function, &prototype));
        }
        let mut body = Body::default();
        let pass = |parameter| self.argument(function, parameter, form, &mut body);
        let arguments = Vec::from_iter(function.parameters_of(form).map(pass)).join(", ");
        let (result, stem) = (c::result_type(self.api, function), &name["MPI_".len()..]);
        let call = format!("{result} outcome = OURS({stem})({arguments});");
        let end = if function.returns.is_some() { "outcome" } else { "theirs_result(outcome)" };
        let lines = [body.lengths, body.before, vec![call], body.after].concat().join("\n    ");
        let body = format!("{{\n    {lines}\n    return {end};\n}}");
        if SPECIAL.contains(&function.name) && name != "MPI_Type_create_struct_c" {
            let head = prototype.replacen(" MPI_", " plain_MPI_", 1);
            return (format!("{head};\n"), format!("\n{head} {body}\n"));
        }
        (String::new(), format!("\n{} {body}\nPROFILED({name});\n", profiled(&prototype)))
    }

    /// `_toint` or `_fromint`, and the same as `_c2f` or `_f2c`, which MPICH's header may have as macros.
    fn conversion(&self, function: &Function, prototype: &str) -> String {
        let (name, argument) = (function.name, function.parameters[0].name);
        let result = match name {
            "MPI_File_toint" => "file ? OURS(File_toint)(ours_MPI_File(file)) : 0",
            "MPI_File_fromint" => {
                "file ? theirs_MPI_File(OURS(File_fromint)(file)) : MPI_FILE_NULL"
            }
            _ => argument,
        };
        let older = name.replace("_toint", "_c2f").replace("_fromint", "_f2c");
        let define = |as_name: &str| {
            let head = profiled(&prototype.replace(name, as_name));
            format!("\n{head} {{ return {result}; }}\nPROFILED({as_name});\n")
        };
        format!("{}#undef {older}\n#undef P{older}{}", define(name), define(&older))
    }

    /// The expression to pass.
    fn argument(&self, function: &Function, it: &Parameter, form: Form, body: &mut Body) -> String {
        let (name, kind) = (it.name, self.type_of(it));
        match (function.name, name) {
            // It becomes the exit code.
            ("MPI_Abort", "errorcode") | (_, "array_of_errcodes") => return name.into(),
            ("MPI_File_set_view", "disp") => {
                return "disp == MPI_DISPLACEMENT_CURRENT ? STD_DISPLACEMENT_CURRENT : disp".into();
            }
            _ => {}
        }
        let is_value =
            it.direction == Direction::In && !it.is_by_address && it.dimensions.is_empty();
        match kind.class {
            Class::Buffer if it.count.is_some() => format!("ours_buffer({name})"),
            Class::Callback => {
                let suffix = if self.api.widens(kind.name) { form.suffix() } else { "" };
                format!("trampoline(adapt_{}{suffix}, {name})", kind.name)
            }
            Class::Opaque if kind.name == "detached_buffer" => {
                body.after.push(format!(
                    "if (!outcome && *(void **){name} == STD_BUFFER_AUTOMATIC) \
                     *(void **){name} = MPI_BUFFER_AUTOMATIC;"
                ));
                name.into()
            }
            Class::String => self.text(function, it, body),
            Class::Status => status(it, body),
            _ if self.differs(kind) && is_value => format!("ours_{}({name})", kind.name),
            _ if self.differs(kind) && it.dimensions.is_empty() => by_address(it, kind, body),
            _ if self.differs(kind) => array(it, kind, body),
            Class::Handle if is_int_handle(kind) => unreachable!("MPICH's null handles differ"),
            // MPI_Count is a `long long` in one ABI and a `long` in the other.
            _ if c::declaration(self.api, it, form).contains('*') => format!("(void *){name}"),
            Class::Handle => format!("(void *){name}"),
            _ => name.into(),
        }
    }

    /// MPICH's programs leave less room for some names.
    fn text(&self, function: &Function, it: &Parameter, body: &mut Body) -> String {
        let name = it.name;
        let Some(Length::Named(room)) = it.room else { return name.into() };
        if !self.values.contains_key(room) {
            return name.into();
        }
        let has_length = function.parameters.iter().any(|it| it.name == "resultlen");
        let length = if has_length { "resultlen" } else { "NULL" };
        // MPICH does not count a key's NUL.
        let nul = if room == "MPI_MAX_INFO_KEY" { " + 1" } else { "" };
        body.before.push(format!("char {name}_[{}];", standard(room)));
        body.after.push(format!("if (!outcome) shorten({name}_, {name}, {room}{nul}, {length});"));
        format!("is_address({name}) ? {name}_ : {name}")
    }
}

fn by_address(it: &Parameter, kind: &Type, body: &mut Body) -> String {
    let (name, ours, kind) = (it.name, standard(kind.c), kind.name);
    let unset = format!("({ours})(intptr_t)UNSET");
    let first = match it.direction {
        Direction::Out => unset,
        _ => format!("is_address({name}) ? ours_{kind}(*{name}) : {unset}"),
    };
    body.before.push(format!("{ours} {name}_ = {first}, {name}_was = {name}_;"));
    body.after.push(format!("if ({name}_ != {name}_was) *{name} = theirs_{kind}({name}_);"));
    format!("is_address({name}) ? &{name}_ : (void *){name}")
}

fn array(it: &Parameter, kind: &Type, body: &mut Body) -> String {
    let (name, ours, kind) = (it.name, standard(kind.c), kind.name);
    let (length, unset) = (length(it, body), format!("({ours})(intptr_t)UNSET"));
    let first = match it.direction {
        Direction::Out => unset.clone(),
        _ => format!("ours_{kind}({name}[i])"),
    };
    body.before.push(format!("ROOM({ours}, {name}_, {name}, {length});"));
    body.before.push(format!("EACH({name}_) {name}_[i] = {first};"));
    let each = format!("EACH({name}_) if ({name}_[i]");
    body.after.extend(match (it.direction, kind) {
        (Direction::In, _) => None,
        (Direction::Out, _) => {
            Some(format!("{each} != {unset}) {name}[i] = theirs_{kind}({name}_[i]);"))
        }
        (_, "MPI_Request") => {
            Some(format!("{each} == STD_REQUEST_NULL) {name}[i] = MPI_REQUEST_NULL;"))
        }
        _ => unreachable!("only arrays of requests go both ways"),
    });
    body.after.push(format!("RELEASE({name}_);"));
    format!("{name}_")
}

fn status(it: &Parameter, body: &mut Body) -> String {
    let name = it.name;
    // MPICH's MPI_STATUS_IGNORE is no address, and ours is null.
    if !it.dimensions.is_empty() {
        let length = length(it, body);
        body.before.push(format!("ROOM(STD_Status, {name}_, {name}, {length});"));
        body.before.push(format!("EACH({name}_) unset_status(&{name}_[i]);"));
        body.after.push(format!("EACH({name}_) theirs_status(&{name}_[i], &{name}[i]);"));
        body.after.push(format!("RELEASE({name}_);"));
        return format!("is_address({name}) ? {name}_ : NULL");
    }
    body.before.push(format!("STD_Status {name}_;"));
    let (read, unset) =
        (format!("ours_status({name}, &{name}_)"), format!("{name}_.STD_ERROR = UNSET"));
    body.before.push(match it.direction {
        Direction::In => format!("if (is_address({name})) {read};"),
        Direction::Out => format!("unset_status(&{name}_);"),
        Direction::InOut => format!("if (is_address({name})) {read}, {unset};"),
    });
    if it.direction != Direction::In {
        body.after.push(format!("if (is_address({name})) theirs_status(&{name}_, {name});"));
    }
    format!("is_address({name}) ? &{name}_ : NULL")
}

/// How many of the array's elements the library will look at.
fn length(it: &Parameter, body: &mut Body) -> String {
    let mut ask = |variable: &str, question: String| {
        let line = format!(
            "int {variable}, {variable}_code = {question};\n    \
             if ({variable}_code) return theirs_error({variable}_code);"
        );
        body.lengths.extend((!body.lengths.contains(&line)).then_some(line));
        variable.to_string()
    };
    let length = match it.dimensions[0] {
        Length::Named(name @ ("peers" | "in_neighbors" | "out_neighbors")) => {
            ask(&format!("{name}_"), format!("{name}(ours_MPI_Comm(comm), &{name}_)"))
        }
        Length::Named("num_elements") => "is_address(num_elements) ? *num_elements : 0".into(),
        Length::Named(name) => name.into(),
        Length::SumOf("degrees") => "sum(degrees, n)".into(),
        Length::LastOf("indx") => "nnodes > 0 && is_address(indx) ? indx[nnodes - 1] : 0".into(),
        other => unreachable!("no array that needs translating has the length {other:?}"),
    };
    if it.is_root_only {
        let is_root = ask("is_root_", "is_root(ours_MPI_Comm(comm), root, &is_root_)".into());
        return format!("{is_root} ? {length} : 0");
    }
    if it.is_ignored_in_place { format!("sendbuf == MPI_IN_PLACE ? 0 : {length}") } else { length }
}
