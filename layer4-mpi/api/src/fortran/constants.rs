//! Constants and sentinels, and `mpif.h`, which is little else.
//!
//! Each line here is good in fixed and in free form: it starts in column 7, and ends by column 72.

use super::Routine;
use super::callbacks::is_callback;
use crate::*;

/// The text of `mpif.h`.
pub fn include_file(api: &Api) -> String {
    let mut text = String::from("! Glass MPI: generated from MPI's description.\n");
    text +=
        &[numbers(api), sentinels(api), integer_handles(api), supports_sections(false)].concat();
    for routine in Routine::all(api, &api.functions) {
        let Some(result) = routine.result() else { continue };
        let (name, result) = (routine.name(), if result == "double" { DOUBLE } else { ADDRESS });
        text += &format!("      {result} {name}, P{name}\n      EXTERNAL {name}, P{name}\n");
    }
    text
}

// Each has its kind, so that it stays C's type under flags such as `-fdefault-real-8`.
pub(super) const INTEGER: Text = "INTEGER(KIND=4)";
pub(super) const LOGICAL: Text = "LOGICAL(KIND=4)";
pub(super) const DOUBLE: Text = "REAL(KIND=8)";
pub(super) const ADDRESS: Text = "INTEGER(KIND=MPI_ADDRESS_KIND)";

fn parameter(its_type: &str, name: &str, value: impl ToString) -> String {
    format!("      {its_type} {name}\n      PARAMETER ({name}={})\n", value.to_string())
}

fn of_class(api: &Api, class: Class) -> impl Iterator<Item = &Constant> {
    let is_wanted = move |it: &&Constant| {
        api.type_named(it.type_name).is_some_and(|it| it.class == class)
            && !it.name.starts_with("MPI_T_")
    };
    api.constants().filter(is_wanted)
}

pub(super) fn value_of(api: &Api, name: &str) -> i64 {
    api.constants().find(|it| it.name == name).expect("the description has it").value
}

/// The integers that all three bindings share.
pub(super) fn numbers(api: &Api) -> String {
    let kinds = [("ADDRESS", 8), ("OFFSET", 8), ("COUNT", 8), ("INTEGER", 4)];
    let kind = |(name, bytes)| parameter(INTEGER, &format!("MPI_{name}_KIND"), bytes);
    let mut text = String::from_iter(kinds.map(kind));
    let all = of_class(api, Class::Integer).chain(of_class(api, Class::Bits));
    for &Constant { name, value, type_name, .. } in all.filter(|it| it.dimensions == 0) {
        text += &match name.strip_prefix("MPI_F_") {
            Some("STATUS_SIZE") => parameter(INTEGER, "MPI_STATUS_SIZE", value),
            // An index, and Fortran counts from 1.
            Some(field) => parameter(INTEGER, &format!("MPI_{field}"), value + 1),
            // A Fortran string has no NUL.
            None if name.starts_with("MPI_MAX_") => parameter(INTEGER, name, value - 1),
            None if type_name == "MPI_Offset" => {
                parameter("INTEGER(KIND=MPI_OFFSET_KIND)", name, value)
            }
            None => parameter(INTEGER, name, value),
        };
    }
    text
}

pub(super) fn supports_sections(it_does: bool) -> String {
    let names = ["MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING"];
    names.map(|name| parameter(LOGICAL, name, if it_does { ".TRUE." } else { ".FALSE." })).concat()
}

/// `fortran_abi.h` knows each sentinel by the address of its block.
fn block(prefix: &str, its_type: &str, name: &str, shape: &str) -> String {
    format!("      {its_type} {name}{shape}\n      COMMON /{prefix}{name}/ {name}\n")
}

/// All but the statuses, whose type differs between the bindings.
pub(super) fn sentinels(api: &Api) -> String {
    let arrays = of_class(api, Class::Integer).filter(|it| it.dimensions > 0);
    let integers = of_class(api, Class::Buffer).chain(arrays).map(|it| (INTEGER, it));
    let texts = of_class(api, Class::String).map(|it| ("CHARACTER(LEN=1)", it));
    let declare = |(its_type, it): (Text, &Constant)| {
        block("GLASS_", its_type, it.name, ["", "(1)", "(1,1)"][it.dimensions])
    };
    integers.chain(texts).map(declare).collect()
}

/// Handles, statuses and callbacks for `mpif.h` and `use mpi`.
pub(super) fn integer_handles(api: &Api) -> String {
    let handles = of_class(api, Class::Handle).map(|it| parameter(INTEGER, it.name, it.value));
    let statuses = of_class(api, Class::Status).map(|it| {
        block(
            "GLASS_",
            INTEGER,
            it.name,
            ["(MPI_STATUS_SIZE)", "(MPI_STATUS_SIZE,1)"][it.dimensions],
        )
    });
    let markers = api.constants().filter(|it| is_callback(api, it) && it.form == Form::Plain);
    let markers = markers.map(|it| format!("      EXTERNAL {}\n", it.name));
    handles.chain(statuses).chain(markers).collect()
}

/// The same for `mpi_f08`.
pub(super) fn typed_handles(api: &Api) -> String {
    let handles =
        of_class(api, Class::Handle).map(|Constant { name, type_name, value, .. }| {
            format!("      TYPE({type_name}), PARAMETER :: {name} = {type_name}({value})\n")
        });
    let statuses = of_class(api, Class::Status)
        .map(|it| block("GLASS_F08_", "TYPE(MPI_Status)", it.name, ["", "(1)"][it.dimensions]));
    let is_in_f08 = |it: &&Constant| {
        api.function(it.type_name).is_some_and(|it| it.languages != Languages::NoF08)
    };
    let markers = api.constants().filter(is_in_f08).map(|it| {
        format!("      PROCEDURE({}{}) :: {}\n", it.type_name, it.form.suffix(), it.name)
    });
    handles.chain(statuses).chain(markers).collect()
}
