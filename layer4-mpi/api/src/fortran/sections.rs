//! The body of a glue function whose buffers are descriptors. It finds an address for each, as
//! `sections.c` explains, and calls the function that takes addresses.

use std::collections::HashMap;

use super::glue::hidden_lengths;
use super::{Routine, stem};
use crate::*;

pub(super) fn body(routine: Routine, inner: &str) -> String {
    if routine.is_sizeof() {
        return "    *size = element_size(x);\n    set_ierror(ierror, MPI_SUCCESS);\n".into();
    }
    let has = |name| routine.parameter(name).is_some();
    let is_collective = has("comm") && !has("tag") && !has("sendtag");
    let (mut lines, mut replaced) = (Vec::new(), HashMap::new());
    for it in routine.buffers() {
        let name = it.name;
        let address = match (it.count, it.datatype) {
            // Only its address is used, or one element.
            (None, _) => {
                replaced.insert(name, format!("first_element({name})"));
                continue;
            }
            (Some(_), None) if it.is_async => format!("without_gaps(&all, {name})"),
            (Some(count), Some(datatype)) if it.is_async && !is_collective => {
                let partitions = if has("partitions") { "*partitions" } else { "1" };
                let view = format!("view_of(&all, {name}, {partitions}, *{count}, *{datatype})");
                lines.push(format!("struct view {name}_view = {view};"));
                let is_plain =
                    routine.parameter(count).is_some_and(|it| routine.c_type(it) == "int");
                let field = if is_plain { "count" } else { "large_count" };
                replaced.insert(name, format!("{name}_view.address"));
                replaced.insert(count, format!("&{name}_view.{field}"));
                replaced.insert(datatype, format!("&{name}_view.datatype"));
                continue;
            }
            (Some(count), datatype) => {
                if let Some(datatype) = datatype.filter(|_| !is_collective) {
                    lines.push(format!("check_reach(&all, {name}, *{count}, *{datatype});"));
                }
                format!("copy_of(&all, {name}, {})", it.direction != Direction::In)
            }
        };
        lines.push(format!("void *{name}_address = {address};"));
        replaced.insert(name, format!("{name}_address"));
    }

    let argument = |it: &Parameter| replaced.get(it.name).cloned().unwrap_or(it.name.into());
    let call = |ierror: &str| {
        let mut arguments = Vec::from_iter(routine.parameters().map(argument));
        arguments.extend(routine.has_ierror().then(|| ierror.into()));
        arguments.extend(hidden_lengths(routine));
        format!("{inner}({});", arguments.join(", "))
    };
    if lines.is_empty() {
        return format!("    {}\n", call("ierror"));
    }
    if !is_collective || routine.buffers().any(|it| it.is_async && it.datatype.is_none()) {
        lines.push(format!("if (all.code) {};", raise(routine)));
        lines.push(format!("else {}", call("&all.code")));
    } else {
        lines.push(call("&all.code"));
    }
    let request = if has("request") { "request" } else { "NULL" };
    let is_persistent = routine.function.name.ends_with("_init");
    lines.push(format!("end_sections(&all, {request}, {is_persistent}, ierror);"));
    format!("    struct sections all = {{0}};\n    {}\n", lines.join("\n    "))
}

/// Hands a refused section to the error handler of the call's object.
fn raise(routine: Routine) -> String {
    let is_owner = |it: &&Parameter| {
        ["MPI_Comm", "MPI_Win", "MPI_File", "MPI_Session"].contains(&it.type_name)
            && it.direction == Direction::In
    };
    match routine.parameters().find(is_owner) {
        Some(it) => {
            let (stem, name) = (stem(it.type_name), it.name);
            format!("PMPI_{stem}_call_errhandler(F2C({stem}, *{name}), all.code)")
        }
        None => "PMPI_Comm_call_errhandler(MPI_COMM_SELF, all.code)".into(),
    }
}
