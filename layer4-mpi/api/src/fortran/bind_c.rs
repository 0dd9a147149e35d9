//! For a component such as `particles%mass`, gfortran passes a temporary copy, unless the interface is
//! `BIND(C)`. No call that keeps its buffer can use a copy, but the standard's linker names are not
//! `BIND(C)`. So such a call has a `BIND(C)` name of ours, which goes on to the standard's.

use super::Routine;
use super::glue::GENERATED;
use crate::*;

/// The linker's name for the specific procedure `name`.
pub(super) fn label(name: &str) -> String {
    format!("glass_{}", name.to_lowercase())
}

/// The source files behind those names, to be compiled with the [`glue`](super::glue).
pub fn bind_c_glue(api: &Api) -> [(String, String); 2] {
    let mut text = format!("{GENERATED}#include \"bind_c.h\"\n");
    for routine in Routine::all(api, &api.functions).filter(|it| it.keeps_a_buffer()) {
        let fts = (routine.form == Form::Plain).then_some("_fts");
        for suffix in fts.into_iter().chain([routine.f08_suffix()]) {
            for prefix in ["", "P"] {
                text += &forward(routine, &format!("{prefix}{}{suffix}", routine.name()));
            }
        }
    }
    let header = include_str!("../../fortran/bind_c.h");
    [("bind_c.c".into(), text), ("bind_c.h".into(), header.into())]
}

fn forward(routine: Routine, name: &str) -> String {
    let mut names = Vec::from_iter(routine.parameters().map(|it| it.name));
    names.extend(routine.has_ierror().then_some("ierror"));
    let parameters = Vec::from_iter(names.iter().map(|it| format!("void *{it}"))).join(", ");
    let convert = |name: &Text| match routine.buffers().position(|it| it.name == *name) {
        Some(index) => format!("as_gfortrans({name}, &rooms[{index}])"),
        None => name.to_string(),
    };
    let arguments = Vec::from_iter(names.iter().map(convert)).join(", ");
    let (standard, buffers) = (name.to_lowercase(), routine.buffers().count());
    format!(
        "\nvoid {standard}_({parameters});\nvoid {}({parameters}) {{\n    \
         struct descriptor rooms[{buffers}];\n    {standard}_({arguments});\n}}\n",
        label(name)
    )
}
