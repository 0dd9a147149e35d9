//! The description in C.

use crate::*;

/// The text of `mpi.h`.
pub fn header(api: &Api) -> String {
    let mut text = String::new();
    for it in api.types.iter().filter(|it| it.class == Class::Handle) {
        text += &format!("typedef struct {} *{};\n", it.c.replace("MPI_", "MPI_ABI_"), it.c);
    }
    for (doc, constants) in &api.constant_groups {
        text += &format!("\n/* {doc} */\n{}", definitions(api, constants));
    }
    for callback in &api.callbacks {
        text += &format!("\n/* {} */\n", callback.doc);
        for &form in api.forms(callback) {
            text += &format!("typedef {};\n", prototype(api, callback, form));
        }
    }
    for function in api.functions.iter().filter(|it| it.languages != Languages::Fortran) {
        text += &format!("\n/* {} */\n", function.doc);
        for &form in api.forms(function) {
            let prototype = prototype(api, function, form);
            text += &format!("{prototype};\n{};\n", prototype.replacen(" MPI_", " PMPI_", 1));
        }
    }
    let stems = api.functions.iter().filter_map(|function| function.name.strip_suffix("_toint"));
    let mut conversions = String::new();
    for stem in stems.flat_map(|stem| [stem.to_string(), format!("P{stem}")]) {
        conversions += &format!("#define {stem}_c2f {stem}_toint\n");
        conversions += &format!("#define {stem}_f2c {stem}_fromint\n");
    }
    include_str!("mpi.h.in").replace("@CONVERSIONS@", &conversions).replace("@DECLARATIONS@", &text)
}

/// As in `int MPI_Barrier(MPI_Comm comm)`.
pub fn prototype(api: &Api, function: &Function, form: Form) -> String {
    let declare = |parameter| declaration(api, parameter, form);
    let mut list = Vec::from_iter(function.parameters_of(form).map(declare));
    if function.is_variadic {
        list.push("...".into());
    } else if list.is_empty() {
        list.push("void".into());
    }
    let (result, name) = (result_type(api, function), function.name);
    format!("{result} {name}{}({})", form.suffix(), list.join(", "))
}

/// What a function returns.
pub fn result_type(api: &Api, function: &Function) -> Text {
    function.returns.map_or("int", |name| api.type_named(name).map_or("void", |it| it.c))
}

/// As in `const int *counts`.
pub fn declaration(api: &Api, parameter: &Parameter, form: Form) -> String {
    let (class, base) = base_type(api, parameter.type_name, form);
    let is_input = parameter.direction == Direction::In;
    let mut stars = stars(class, parameter.dimensions.len()) + usize::from(parameter.is_by_address);
    if !is_input {
        stars = stars.max(1);
    }
    let is_data = matches!(class, Class::Buffer | Class::String | Class::Status)
        || !parameter.dimensions.is_empty();
    let constness = if is_input && is_data && !parameter.is_not_const { "const " } else { "" };
    match parameter.dimensions[..] {
        [_, Length::Fixed(inner)] => format!("{constness}{base} (*{})[{inner}]", parameter.name),
        _ => format!("{constness}{base} {}{}", "*".repeat(stars), parameter.name),
    }
}

/// As in `int`, `MPI_Comm` or `void *`.
pub fn constant_type(api: &Api, constant: &Constant) -> String {
    let (class, base) = base_type(api, constant.type_name, constant.form);
    format!("{base} {}", "*".repeat(stars(class, constant.dimensions))).trim_end().into()
}

fn base_type(api: &Api, name: Text, form: Form) -> (Class, String) {
    let it = api.type_named(name).expect("the description was validated");
    let base = match form {
        Form::Large if it.class == Class::Callback && api.widens(name) => format!("{name}_c"),
        Form::Large => it.large.unwrap_or(it.c).into(),
        Form::Plain => it.c.into(),
    };
    (it.class, base)
}

/// How many `*` it takes to pass a value in.
fn stars(class: Class, dimensions: usize) -> usize {
    match class {
        Class::Buffer | Class::String | Class::Opaque | Class::Callback => dimensions + 1,
        Class::Status => dimensions.max(1),
        _ => dimensions,
    }
}

fn definitions(api: &Api, constants: &[Constant]) -> String {
    let class = |constant: &Constant| base_type(api, constant.type_name, constant.form).0;
    if let Some(first) = constants.first().filter(|it| class(it) == Class::Enum) {
        let member = |it: &Constant| format!("    {} = {}", it.name, it.value);
        let members = Vec::from_iter(constants.iter().map(member)).join(",\n");
        return format!("typedef enum {0} {{\n{members}\n}} {0};\n", first.type_name);
    }
    let define = |constant: &Constant| {
        let (name, value) = (constant.name, constant.value);
        match constant_type(api, constant).as_str() {
            "int" if value < 0 => format!("#define {name} ({value})\n"),
            "int" => format!("#define {name} {value}\n"),
            c if class(constant) == Class::Handle => format!("#define {name} (({c}){value:#x})\n"),
            c => format!("#define {name} (({c}){value})\n"),
        }
    };
    constants.iter().map(define).collect()
}
