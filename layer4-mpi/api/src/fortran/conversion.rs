//! The body of a glue function whose buffers are addresses: convert, call C, and convert back.

use super::{Routine, callbacks, stem};
use crate::Direction::*;
use crate::*;

pub(super) struct Body<'a> {
    routine: Routine<'a>,
    is_f08: bool,
    before: Vec<String>,
    call: String,
    after: Vec<String>,
}

impl<'a> Body<'a> {
    pub(super) fn of(routine: Routine<'a>, is_profiling: bool, is_f08: bool) -> Body<'a> {
        let mut body = Body { routine, is_f08, before: vec![], call: "".into(), after: vec![] };
        let parameters = routine.function.parameters_of(routine.form);
        let arguments = Vec::from_iter(parameters.map(|it| body.argument(it)));
        // The library must know that these come from Fortran, so no tool may come between.
        let has_attribute = routine.parameters().any(|it| it.type_name.ends_with("attribute"))
            || routine.parameters().any(|it| it.type_name == "keyval" && it.direction == Out);
        if has_attribute {
            body.before.push("next_call_is_fortran(true);".into());
            body.after.insert(0, "next_call_is_fortran(false);".into());
        }
        let profiling = if is_profiling || has_attribute { "P" } else { "" };
        body.call = match routine.function.name {
            "MPI_F_sync_reg" => "(void)buf".into(),
            "MPI_Status_f2f08" => "(memcpy(f08_status, f_status, sizeof *f08_status), 0)".into(),
            "MPI_Status_f082f" => "(memcpy(f_status, f08_status, sizeof *f08_status), 0)".into(),
            _ => format!("{profiling}{}({})", routine.name(), arguments.join(", ")),
        };
        body
    }

    pub(super) fn text(self) -> String {
        let Body { routine, before: mut lines, call, after, .. } = self;
        if routine.has_ierror() {
            lines.push(format!("int code = {call};"));
            lines.extend(after);
            lines.push("set_ierror(ierror, code);".into());
        } else {
            lines.push(format!("{}{call};", routine.result().map_or("", |_| "return ")));
        }
        lines.iter().flat_map(|line| ["    ", line, "\n"]).collect()
    }

    /// What C is given for this parameter.
    fn argument(&mut self, it: &Parameter) -> String {
        let name = it.name;
        if it.fortran_name.is_none() {
            return "0".into();
        }
        match self.routine.class(it) {
            Class::Buffer => format!("c_buffer({name})"),
            Class::Status if it.dimensions.is_empty() => format!("c_status({name})"),
            Class::Status => format!("IS_STATUS_IGNORE({name}) ? MPI_STATUSES_IGNORE : {name}"),
            Class::Handle if it.dimensions.is_empty() => self.handle(it),
            Class::Handle => self.handles(it),
            Class::String if it.direction == In => self.text_in(it),
            Class::String => self.text_out(it),
            Class::Callback => callbacks::argument(self.routine, it),
            Class::Opaque => self.word(it),
            _ => self.number(it),
        }
    }

    fn number(&mut self, it: &Parameter) -> String {
        let name = it.name;
        if it.type_name == "request_index" {
            let count = it.filled.map_or("1".into(), |count| format!("*{count}"));
            // A call that fails may set nothing.
            self.before.push(format!("*{} = MPI_UNDEFINED;", it.filled.unwrap_or(name)));
            self.after.push(format!("count_from_one({count}, {name});"));
        }
        if self.routine.parameters().any(|text| self.room_is_reported_in(text) == Some(name)) {
            return format!("&c_{name}");
        }
        match it.dimensions.len() {
            0 if it.type_name == "keyval" && it.direction == In => format!("C_KEYVAL(*{name})"),
            0 if it.direction == In => format!("*{name}"),
            2 => format!("(void *){name}"),
            _ => {
                let test = |marker: &Text| format!("IS{}({name}) ? {marker} : ", &marker[3..]);
                String::from_iter(it.sentinels.iter().map(test)) + name
            }
        }
    }

    fn handle(&mut self, it: &Parameter) -> String {
        let (name, handle, stem) = (it.name, it.type_name, stem(it.type_name));
        if it.direction == In && !it.is_by_address && !self.asks_about(it) {
            return format!("F2C({stem}, *{name})");
        }
        let first = if it.direction == Out { "0".into() } else { format!("F2C({stem}, *{name})") };
        self.before.push(format!("{handle} c_{name} = {first};"));
        if it.direction != In {
            // No handle is 0, but for MPICH's `MPI_FILE_NULL`.
            let or_null = if handle == "MPI_File" { " || code == MPI_SUCCESS" } else { "" };
            self.after.push(format!("if (c_{name}{or_null}) *{name} = C2F({stem}, c_{name});"));
        }
        self.follow_requests(it, "1", &format!("&c_{name}"));
        format!("{}c_{name}", if it.direction == In && !it.is_by_address { "" } else { "&" })
    }

    fn handles(&mut self, it: &Parameter) -> String {
        let (name, handle, stem) = (it.name, it.type_name, stem(it.type_name));
        let length = self.length(it, it.dimensions[0]);
        let from = if it.direction == Out { "NULL" } else { name };
        self.before.extend([
            format!("MPI_Count {name}_count = {length};"),
            format!("{handle} few_{name}[FEW];"),
            format!("{handle} *c_{name} = {stem}_array_in({name}_count, {from}, few_{name});"),
        ]);
        if it.direction != In {
            self.after.push(format!("{stem}_array_out({name}_count, c_{name}, {name});"));
        }
        self.follow_requests(it, &format!("{name}_count"), &format!("c_{name}"));
        self.after.push(format!("if (c_{name} != few_{name}) free(c_{name});"));
        format!("c_{name}")
    }

    /// May the call tell the program that this request is complete?
    fn asks_about(&self, it: &Parameter) -> bool {
        let looks = self.routine.function.name.starts_with("MPI_Request_get_status");
        it.type_name == "MPI_Request" && (it.direction == InOut || looks)
    }

    /// A request may own copies of array sections, which `sections.c` explains.
    fn follow_requests(&mut self, it: &Parameter, count: &str, requests: &str) {
        if self.routine.function.name.starts_with("MPI_Start") {
            self.before.push(format!("if (waiting_copies) copy_in_at_start({count}, {requests});"));
        } else if self.asks_about(it) {
            let noted = format!("waiting_copies ? requests_before({count}, {requests}) : NULL");
            self.before.push(format!("MPI_Request *before = {noted};"));
            let copy_out = format!("copy_out_if_complete({count}, before, {requests})");
            self.after.push(format!("if (before) {copy_out};"));
        }
    }

    /// How much of an array may be read: none, where the call ignores it.
    fn length(&self, it: &Parameter, length: Length) -> String {
        let count = match length {
            Length::Named("until_null") => "-1".into(),
            Length::Named(name) if self.routine.parameter(name).is_some() => format!("*{name}"),
            Length::Named(name) => format!("{name}(F2C(Comm, *comm))"),
            _ => {
                unreachable!("only arrays of numbers have such lengths, and they pass as they are")
            }
        };
        match (it.is_root_only, it.is_ignored_in_place) {
            (true, _) => format!("is_root(F2C(Comm, *comm), *root) ? {count} : 0"),
            (_, true) => format!("IS_IN_PLACE(sendbuf) ? 0 : {count}"),
            _ => count,
        }
    }

    fn text_in(&mut self, it: &Parameter) -> String {
        let (name, function) = (it.name, self.routine.function.name);
        let length = it.dimensions.first().map(|&length| self.length(it, length));
        let (stars, make, last, free) = match (it.dimensions.len(), length) {
            (1, Some(length)) => ("**", "c_texts", format!("{length}, 1"), "free_texts"),
            (_, Some(length)) => ("***", "c_argvs", length, "free_argvs"),
            (_, None) => {
                let keeps = function.ends_with("_set_name") || function.ends_with("_error_string");
                ("*", "c_text", keeps.to_string(), "free")
            }
        };
        let unless = it.sentinels.first().map(|it| format!("IS{}({name}) ? NULL : ", &it[3..]));
        let value = format!("{}{make}({name}, {name}_length, {last})", unless.unwrap_or_default());
        self.before.push(format!("char {stars}c_{name} = {value};"));
        self.after.push(format!("{free}(c_{name});"));
        format!("c_{name}")
    }

    /// The parameter that both gives a string's room and is told its length.
    fn room_is_reported_in(&self, text: &Parameter) -> Option<Text> {
        let Some(Length::Named(room)) = text.room else { return None };
        self.routine.parameter(room).map(|it| it.name)
    }

    fn text_out(&mut self, it: &Parameter) -> String {
        let name = it.name;
        let found =
            if self.routine.parameter("flag").is_some() { "!code && *flag" } else { "!code" };
        let (room, wanted) = match (it.room, self.room_is_reported_in(it)) {
            // C counts the NUL, and Fortran does not. With no room, only the length is asked for.
            (_, Some(room)) => {
                self.before.push(format!("int c_{room} = *{room} > 0 ? *{room} + 1 : *{room};"));
                (format!("c_{room}"), format!(" && *{room} > 0"))
            }
            (Some(Length::OneMoreThan(room)), _) => (format!("*{room} + 1L"), "".into()),
            (Some(Length::Named(room)), _) => (format!("{room} + 1"), "".into()),
            _ => unreachable!("a string's room is a constant or a parameter"),
        };
        self.before.push(format!("char *c_{name} = allocate({room}, 1);"));
        let copy = format!("fortran_text(c_{name}, {name}, {name}_length)");
        self.after.extend([format!("if ({found}{wanted}) {copy};"), format!("free(c_{name});")]);
        let reported = self.room_is_reported_in(it);
        self.after.extend(reported.map(|room| format!("if ({found}) *{room} = c_{room} - 1;")));
        format!("c_{name}")
    }

    /// What C declares as `void *`.
    fn word(&mut self, it: &Parameter) -> String {
        let name = it.name;
        let back = match (it.type_name, it.direction) {
            ("c_pointer" | "logical_bytes", _) => return name.into(),
            (_, In) => return format!("(void *)(MPI_Aint)*{name}"),
            // The older bindings have no type for an address, and leave the argument alone.
            ("detached_buffer", _) => self.is_f08.then(|| {
                let address =
                    format!("c_{name} == MPI_BUFFER_AUTOMATIC ? FORTRAN_BUFFER_AUTOMATIC");
                format!("if (!code) *(void **){name} = {address} : c_{name};")
            }),
            _ => self.routine.parameters().find(|it| it.type_name == "keyval").map(|key| {
                let value = format!("fortran_attribute(C_KEYVAL(*{}), c_{name})", key.name);
                format!("if (!code && *flag) *{name} = {value};")
            }),
        };
        self.before.push(format!("void *c_{name} = NULL;"));
        self.after.extend(back);
        format!("&c_{name}")
    }
}
