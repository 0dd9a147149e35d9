//! The C functions that Fortran programs call, under each of their names.

use super::conversion::Body;
use super::{Routine, callbacks, sections};
use crate::*;

macro_rules! hand_written {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../fortran/", $name)))),*] };
}

/// How each source that is not written by hand starts.
pub const GENERATED: Text = "/* Generated from MPI's description. */\n";

/// Where two MPIs differ in the names of their Fortran symbols.
pub struct Dialect {
    /// How `mpi_f08`'s profiling names start.
    pub f08_profiling_prefix: Text,
    /// `use mpi` passes descriptors, to names that end in `_fts`.
    pub has_fts: bool,
}

impl Dialect {
    /// The names that the standard gives.
    pub const STANDARD: Dialect = Dialect { f08_profiling_prefix: "pmpi", has_fts: true };
}

/// The glue's source files, each with its name. They need `mpi.h` and a `fortran_abi.h`.
///
/// `mpi_send_` calls `MPI_Send`, so a tool in C sees Fortran's calls. `pmpi_send_` calls `PMPI_Send`.
pub fn glue(api: &Api, dialect: &Dialect) -> Vec<(String, String)> {
    let support = hand_written! {
        "glue.h" "shape.h" "arguments.c" "callbacks.c" "shape.c" "sections.c" "section_types.c"
        "removed.c" "descriptor.h"
    };
    let mut files = Vec::new();
    for (prefix, f08_prefix) in [("mpi", "mpi"), ("pmpi", dialect.f08_profiling_prefix)] {
        let mut text = String::from(GENERATED);
        text += "#include \"glue.h\"\n";
        text += &callbacks::adapters(api);
        for routine in Routine::all(api, &api.functions) {
            text += &symbols(routine, prefix, f08_prefix, dialect.has_fts);
        }
        files.push((format!("{prefix}.c"), text));
    }
    files.extend(support.map(|(name, text)| (name.into(), text.into())));
    files
}

fn symbols(routine: Routine, prefix: &str, f08_prefix: &str, has_fts: bool) -> String {
    let rest = routine.name()["MPI".len()..].to_lowercase();
    let (plain, fts) = (format!("{prefix}{rest}_"), format!("{prefix}{rest}_fts_"));
    let f08 = format!("{f08_prefix}{rest}{}_", routine.f08_suffix());
    let has_plain = routine.form == Form::Plain;
    let has_fts = has_fts && has_plain && routine.needs_descriptors();
    // A tool may define the same name, also in a static link.
    let weak = if prefix == "mpi" { "WEAK " } else { "" };
    let same = |name: &str, target: &str| {
        format!("__typeof__({target}) {name} __attribute__((alias(\"{target}\")));\n")
    };
    let alias = |name: &str, target: &str| format!("{weak}{}", same(name, target));
    let by_address = |name: &str, is_f08| {
        let body = Body::of(routine, prefix == "pmpi", is_f08);
        format!("{} {{\n{}}}\n", head(routine, name, "void"), body.text())
    };
    let by_descriptor = |name: &str, inner: &str| {
        let body = sections::body(routine, inner);
        format!("{weak}{} {{\n{body}}}\n", head(routine, name, "const descriptor"))
    };

    let mut text = format!("\n/* {} */\n", routine.function.doc);
    if routine.is_sizeof() {
        text += &by_descriptor(&f08, "");
        return if has_fts { text + &alias(&fts, &f08) } else { text };
    }
    if has_plain {
        text += &format!("{weak}{}", by_address(&plain, false));
    }
    if routine.parameters().any(|it| it.type_name == "c_pointer") && has_plain {
        text += &alias(&format!("{prefix}{rest}_cptr_"), &plain);
    }
    if routine.buffers().next().is_some() {
        // A tool that replaces `mpi_isend_` sees the calls of `use mpi`, and not those of `mpi_f08`.
        let own = format!("own{rest}");
        let definition = if has_plain { same(&own, &plain) } else { by_address(&own, true) };
        text += &format!("static {definition}{}", by_descriptor(&f08, &own));
        if has_fts {
            text += &by_descriptor(&fts, &plain);
        }
    } else if !has_plain || routine.parameters().any(|it| it.type_name == "detached_buffer") {
        text += &format!("{weak}{}", by_address(&f08, true));
    } else if routine.is_in_f08() {
        text += &alias(&f08, &plain);
    }
    text
}

/// A function's first line. `buffer` is what a choice buffer's argument points to.
fn head(routine: Routine, name: &str, buffer: &str) -> String {
    let declare = |it: &Parameter| match routine.class(it) {
        Class::Buffer => format!("{buffer} *{}", it.name),
        Class::Callback => format!("procedure {}", it.name),
        _ => format!("{} *{}", element_type(routine, it), it.name),
    };
    let mut list = Vec::from_iter(routine.parameters().map(declare));
    list.extend(routine.has_ierror().then(|| "int *ierror".into()));
    list.extend(hidden_lengths(routine).map(|length| format!("size_t {length}")));
    let list = if list.is_empty() { "void".into() } else { list.join(", ") };
    format!("{} {name}({list})", routine.result().unwrap_or("void"))
}

/// The arguments that a compiler adds at the end, one for each string.
pub(super) fn hidden_lengths(routine: Routine) -> impl Iterator<Item = String> {
    let strings = routine.parameters().filter(|it| it.type_name == "string");
    strings.map(|it| format!("{}_length", it.name))
}

/// C's name for the type of a Fortran argument, or of its elements.
pub(super) fn element_type(routine: Routine, parameter: &Parameter) -> Text {
    match (routine.class(parameter), parameter.type_name) {
        (Class::Handle, _) | (_, "old_attribute" | "old_extra_state") => "int",
        (_, "attribute" | "extra_state") => "MPI_Aint",
        _ => routine.c_type(parameter),
    }
}
