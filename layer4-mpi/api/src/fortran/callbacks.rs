//! The other way: C calls an adapter, which calls the program's Fortran procedure.

use super::glue::element_type;
use super::{Routine, stem};
use crate::*;

/// An adapter for each type of callback, and declarations of the predefined callbacks.
pub(super) fn adapters(api: &Api) -> String {
    let mut text = String::new();
    for marker in api.constants().filter(|it| is_callback(api, it)) {
        text += &format!("void {}_(void);\n", marker.name.to_lowercase());
    }
    text + &String::from_iter(Routine::all(api, &api.callbacks).map(adapter))
}

pub(super) fn is_callback(api: &Api, constant: &Constant) -> bool {
    api.callbacks.iter().any(|it| it.name == constant.type_name)
}

/// What C is given for a procedure: its own marker for a predefined one, or else a trampoline.
pub(super) fn argument(routine: Routine, parameter: &Parameter) -> String {
    let (name, c_type) = (parameter.name, routine.callback_of(parameter));
    let mut text = format!("({c_type} *)(");
    for marker in routine.api.constants().filter(|it| it.type_name == parameter.type_name) {
        let symbol = marker.name.to_lowercase();
        text += &format!("{name} == {symbol}_ ? (procedure){} : ", marker.name);
    }
    text + &format!("trampoline((procedure)call_{c_type}, {name}))")
}

fn adapter(routine: Routine) -> String {
    let (mut before, mut arguments, mut after) = (Vec::new(), Vec::new(), Vec::new());
    for it in routine.parameters() {
        let (name, fortran_type) = (it.name, element_type(routine, it));
        let value = if it.is_by_address { format!("*{name}") } else { name.into() };
        let copy = match (routine.class(it), it.direction) {
            (Class::Handle, _) => format!("C2F({}, {value})", stem(it.type_name)),
            (Class::Opaque, Direction::Out) => {
                after.push(format!("*(void **){name} = (void *)(MPI_Aint)f_{name};"));
                "0".into()
            }
            (Class::Opaque, _) if it.type_name != "c_pointer" => format!("(MPI_Aint){name}"),
            (Class::Integer | Class::Logical, Direction::In) if !it.is_by_address => value,
            _ => {
                arguments.push(name.into());
                continue;
            }
        };
        before.push(format!("{fortran_type} f_{name} = {copy};"));
        arguments.push(format!("&f_{name}"));
    }
    if routine.has_ierror() {
        before.push("int ierror = MPI_SUCCESS;".into());
        arguments.push("&ierror".into());
        after.push("return ierror;".into());
    }
    let types = vec!["void *"; arguments.len()].join(", ");
    let call = format!("((void (*)({types}))callback)({});", arguments.join(", "));
    let lines = [before, vec![call], after].concat().join("\n    ");
    let declare = |it| c::declaration(routine.api, it, routine.form);
    let parameters = Vec::from_iter(routine.parameters().map(declare)).join(", ");
    let (result, name) = (c::result_type(routine.api, routine.function), routine.name());
    format!("\nstatic {result} call_{name}(procedure callback, {parameters}) {{\n    {lines}\n}}\n")
}
