//! The modules `mpi` and `mpi_f08`, and the two that they are built on.

use super::constants::INTEGER;
use super::interfaces::{Style, body};
use super::{Routine, constants};
use crate::*;

/// Fortran's source files, each with its name. The others use the first, and not each other.
/// With `binds_c` they need the [`bind_c_glue`](super::bind_c_glue).
pub fn modules(api: &Api, binds_c: bool) -> [(Text, String); 3] {
    [
        ("glass_mpi_types.f90", types(api)),
        ("mpi.f90", mpi(api, binds_c)),
        ("mpi_f08.f90", mpi_f08(api, binds_c)),
    ]
}

fn module(name: &str, uses: &str, contents: &[String]) -> String {
    format!("module {name}\n{uses}  implicit none\n{}end module\n", contents.concat())
}

const USES: Text = "  use, intrinsic :: iso_c_binding, only: c_ptr\n  use glass_mpi_types\n";

/// What both modules have. The standard puts the handle types in `mpi` too.
fn types(api: &Api) -> String {
    let handles = api.types.iter().filter(|it| it.class == Class::Handle);
    let (mut types, mut procedures) = (String::new(), String::from("contains\n"));
    for handle in handles.map(|it| it.name).filter(|it| !it.starts_with("MPI_T_")) {
        types += &format!("  type, bind(c) :: {handle}\n    {INTEGER} :: MPI_VAL\n  end type\n");
        for (operator, word) in [("==", "equal"), ("/=", "unequal")] {
            let name = format!("{handle}_{word}");
            types += &format!(
                "  interface operator({operator})\n    module procedure {name}\n  end interface\n  \
                 private :: {name}\n"
            );
            procedures += &format!(
                "  elemental logical(kind=4) function {name}(a, b)\n    type({handle}), intent(in) :: a, b\n    \
                 {name} = a%MPI_VAL {operator} b%MPI_VAL\n  end function\n"
            );
        }
    }
    types += &format!(
        "  type, bind(c) :: MPI_Status\n    {INTEGER} :: MPI_SOURCE, MPI_TAG, MPI_ERROR\n    \
         {INTEGER}, private :: MPI_internal({})\n  end type\n",
        constants::value_of(api, "MPI_F_STATUS_SIZE") - 3
    );
    let contents = [
        constants::numbers(api),
        constants::sentinels(api),
        constants::supports_sections(true),
        types,
        procedures,
    ];
    module("glass_mpi_types", "", &contents)
}

/// Its procedures are not generic, so that an array's element may stand for the rest of the array,
/// as older programs expect. Those with descriptors get their own linker names by being renamed.
fn mpi(api: &Api, binds_c: bool) -> String {
    let (mut plain, mut by_descriptor, mut renames) = (String::new(), String::new(), String::new());
    for routine in Routine::all(api, &api.functions).filter(|it| it.form == Form::Plain) {
        for name in [routine.name(), format!("P{}", routine.name())] {
            if routine.needs_descriptors() {
                let body = body(routine, &format!("{name}_fts"), Style::Descriptors, binds_c);
                by_descriptor += &format!("  interface\n{body}  end interface\n");
                renames += &format!("  use glass_mpi_sections, only: {name} => {name}_fts\n");
            } else if routine.parameters().any(|it| it.type_name == "c_pointer") {
                let integer = body(routine, &name, Style::Integers, binds_c);
                let pointer = body(routine, &format!("{name}_cptr"), Style::Pointers, binds_c);
                plain += &format!("  interface {name}\n{integer}{pointer}  end interface\n");
            } else {
                let body = body(routine, &name, Style::Integers, binds_c);
                plain += &format!("  interface\n{body}  end interface\n");
            }
        }
    }
    let contents = ["  private :: c_ptr\n".into(), constants::integer_handles(api), plain];
    module("glass_mpi_sections", USES, &[by_descriptor])
        + &module("mpi", &format!("{USES}{renames}"), &contents)
}

fn mpi_f08(api: &Api, binds_c: bool) -> String {
    let mut callbacks = String::from("  private :: c_ptr\n  abstract interface\n");
    for routine in Routine::all(api, &api.callbacks).filter(|it| it.is_in_f08()) {
        callbacks += &body(routine, &routine.name(), Style::F08Callback, binds_c);
    }
    callbacks += "  end interface\n";

    let mut procedures = String::new();
    for routine in Routine::all(api, &api.functions).filter(|it| it.is_in_f08()) {
        let Some(generic) = generic_name(routine) else { continue };
        for prefix in ["", "P"] {
            let specific = format!("{prefix}{}{}", routine.name(), routine.f08_suffix());
            let body = body(routine, &specific, Style::F08, binds_c);
            procedures += &format!("  interface {prefix}{generic}\n{body}  end interface\n");
        }
    }
    module("mpi_f08", USES, &[callbacks, constants::typed_handles(api), procedures])
}

/// A large-count twin overloads the plain name if a compiler can tell the two apart. If only a
/// callback differs, it keeps its `_c`. If only types of 64 bits do, the plain form serves for both.
fn generic_name(routine: Routine) -> Option<String> {
    let differs = |it: &Parameter| {
        let its_type = routine.type_of(it);
        it.is_large_only || its_type.c == "int" && its_type.large.is_some()
    };
    if routine.form == Form::Plain || routine.parameters().any(differs) {
        return Some(routine.function.name.into());
    }
    routine.parameters().any(|it| routine.class(it) == Class::Callback).then(|| routine.name())
}
