//! The interface body of one procedure.

use super::constants::{ADDRESS, DOUBLE, INTEGER, LOGICAL};
use super::{Routine, bind_c};
use crate::*;

/// Which module an interface is for, and how its buffers are passed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// `use mpi`, by address.
    Integers,
    /// The same, but with `TYPE(C_PTR)` for an address.
    Pointers,
    /// `use mpi`, by descriptor.
    Descriptors,
    F08,
    F08Callback,
}

/// With `binds_c`, a call that keeps a buffer goes by way of [`bind_c`].
pub(super) fn body(routine: Routine, name: &str, style: Style, binds_c: bool) -> String {
    let mut names = Vec::from_iter(routine.parameters().filter_map(|it| it.fortran_name));
    let mut lines = Vec::from_iter(routine.parameters().map(|it| declaration(routine, it, style)));
    if routine.has_ierror() {
        names.push("ierror");
        let more = if style == Style::F08 { ", optional, intent(out)" } else { "" };
        lines.push(format!("{INTEGER}{more} :: ierror"));
    }
    let result = routine.result().map(|it| if it == "double" { DOUBLE } else { ADDRESS });
    lines.extend(result.map(|result| format!("{result} :: {name}")));
    let keyword = if result.is_some() { "function" } else { "subroutine" };
    // A line may have 132 characters.
    let names = Vec::from_iter(names.chunks(4).map(|it| it.join(", "))).join(", &\n        ");
    let lines = String::from_iter(lines.iter().flat_map(|line| ["      ", line, "\n"]));
    let binding = match binds_c && routine.keeps_a_buffer() {
        true => format!(" &\n        bind(c, name=\"{}\")", bind_c::label(name)),
        false => String::new(),
    };
    format!("    {keyword} {name}({names}){binding}\n      import\n{lines}    end {keyword}\n")
}

fn declaration(routine: Routine, it: &Parameter, style: Style) -> String {
    let name = it.fortran_name.expect("only Fortran's parameters are declared");
    let (class, is_f08) = (routine.class(it), matches!(style, Style::F08 | Style::F08Callback));
    let is_any_address = match it.type_name {
        "buffer" => !is_f08 && style != Style::Descriptors,
        "detached_buffer" => !is_f08,
        other => other == "logical_bytes",
    };
    if is_any_address {
        // One directive is gfortran's and one is Flang's. Each is a comment to the other.
        let checks =
            format!("!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}\n      !DIR$ IGNORE_TKR {name}");
        return format!("type(*) :: {name}(*)\n      {checks}");
    }

    let is_typed_status = is_f08 || it.name == "f08_status";
    let mut text: String = match (class, it.type_name) {
        (Class::Callback, _) if is_f08 => {
            return format!("procedure({}) :: {name}", routine.callback_of(it));
        }
        (Class::Callback, _) => return format!("external :: {name}"),
        (Class::Buffer, _) => "type(*), dimension(..)".into(),
        (Class::Handle, handle) if is_f08 => format!("type({handle})"),
        (Class::Status, _) if is_typed_status => "type(MPI_Status)".into(),
        (Class::String, _) => "character(len=*)".into(),
        (Class::Logical, _) => LOGICAL.into(),
        (_, "c_pointer") if style == Style::F08Callback => "type(c_ptr), value".into(),
        (_, "c_pointer" | "detached_buffer") if is_f08 || style == Style::Pointers => {
            "type(c_ptr)".into()
        }
        (_, "c_pointer" | "attribute" | "extra_state") => ADDRESS.into(),
        _ => match routine.c_type(it) {
            "MPI_Aint" => ADDRESS.into(),
            "MPI_Offset" => "integer(MPI_OFFSET_KIND)".into(),
            "MPI_Count" => "integer(MPI_COUNT_KIND)".into(),
            _ => INTEGER.into(),
        },
    };

    // INTENT(OUT) lets a compiler discard the old value, which a sentinel or a buffer must keep.
    let may_be_kept = matches!(class, Class::Buffer | Class::Status) || !it.sentinels.is_empty();
    // What the call merely points to, or frees, is not a value that it reads.
    let is_only_a_place = class == Class::Buffer && it.is_async && it.datatype.is_none();
    text += match it.direction {
        // The standard gives callbacks no intents, and a program's procedure must match.
        _ if style == Style::F08Callback || is_only_a_place => "",
        Direction::In => ", intent(in)",
        _ if !is_f08
            || may_be_kept
            || routine.parameter("flag").is_some() && class == Class::String =>
        {
            ""
        }
        Direction::Out => ", intent(out)",
        Direction::InOut => ", intent(inout)",
    };
    if it.is_async && (is_f08 || class == Class::Buffer) {
        text += ", asynchronous";
    }

    let shape = match (class, &it.dimensions[..]) {
        (Class::Status, []) if !is_typed_status => "(MPI_STATUS_SIZE)".into(),
        (Class::Status, _) if !is_typed_status => "(MPI_STATUS_SIZE, *)".into(),
        (_, []) => "".into(),
        (_, [_, Length::Fixed(inner)]) => format!("({inner}, *)"),
        (_, [Length::Named(rows), _]) => format!("({rows}, *)"),
        _ => String::from("(*)"),
    };
    format!("{text} :: {name}{shape}")
}
