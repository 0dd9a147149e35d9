//! The entry points of `MPI_T`. They begin with `enter_tool`, and their `Outcome` is the tool's.

mod category;
mod control;
mod event;
mod performance;

use self::prelude::*;
use crate::base::entry::Entry;
use crate::c::enter::{begin, enter_locked};
use crate::c::init::thread_level;
use crate::services::threads::require_the_lock;
use crate::services::tool::ToolCall;

/// What every file of `MPI_T` entry points needs.
mod prelude {
    pub use glass_mpi_macros::mpi_call;

    pub(super) use super::{describe, enter_tool, index_named, numbered, offer};
    pub use crate::abi::*;
    pub use crate::base::pointer::{In, Out};
    pub use crate::services::tool::{Outcome, ToolError};
}

/// Starts any `MPI_T` call but `MPI_T_init_thread`.
fn enter_tool<'a>(entry: &'a Entry) -> Outcome<ToolCall<'a>> {
    ToolCall::begin(begin(entry))
}

/// Starts the tool interface, whether or not MPI is running. Calls nest.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_init_thread(required: c_int, provided: Out<c_int>) -> Outcome {
    let level = thread_level(required);
    if level == MPI_THREAD_MULTIPLE {
        require_the_lock();
    }
    let call = enter_locked(&entry);
    let provided = provided.cell("provided")?;
    provided.set(crate::services::tool::init(&call, level)?);
    Ok(())
}

/// Ends one `MPI_T_init_thread`. Ending the last frees every handle.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_finalize() -> Outcome {
    let mut tool = enter_tool(&entry)?;
    tool.finalize();
    Ok(())
}

/// An enumeration's name and number of items.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_enum_get_info(
    enumtype: MPI_T_enum,
    num: Out<c_int>,
    name: Out<c_char>,
    name_len: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let enumeration = tool.catalogue.enumeration(enumtype)?;
    offer(num, enumeration.items.len() as c_int)?;
    describe(name, name_len, enumeration.name)
}

/// One item's name and value.
#[mpi_call]
pub unsafe extern "C" fn MPI_T_enum_get_item(
    enumtype: MPI_T_enum,
    indx: c_int,
    value: Out<c_int>,
    name: Out<c_char>,
    name_len: Out<c_int>,
) -> Outcome {
    let tool = enter_tool(&entry)?;
    let item = numbered(tool.catalogue.enumeration(enumtype)?.items, indx)?;
    offer(value, indx)?;
    describe(name, name_len, item)
}

/// Stores one of the results that a tool may decline, by passing null.
fn offer<T>(place: Out<T>, value: T) -> Outcome {
    if place.raw().is_null() { Ok(()) } else { Ok(place.set("", value)?) }
}

/// Returns a string in the way of `MPI_T`: `len` gives the room, and takes what all of it needs.
fn describe(buffer: Out<c_char>, len: Out<c_int>, text: &str) -> Outcome {
    if len.raw().is_null() {
        return Ok(());
    }
    let len = len.cell("")?;
    if !buffer.raw().is_null() && len.get() > 0 {
        buffer.set_text("", text, len.get())?;
    }
    len.set(text.len() as c_int + 1);
    Ok(())
}

fn numbered<T>(list: &[T], index: c_int) -> Outcome<&T> {
    list.get(index as usize).ok_or(ToolError::new(MPI_T_ERR_INVALID_INDEX))
}

/// The body of each `get_index` call.
fn index_named<T>(
    list: &[T],
    name: In<c_char>,
    is_it: impl Fn(&T, &str) -> bool,
    index: Out<c_int>,
) -> Outcome {
    let name = name.text("name")?;
    let found = list.iter().position(|item| is_it(item, &name));
    Ok(index.set("index", found.ok_or(ToolError::new(MPI_T_ERR_INVALID_NAME))? as c_int)?)
}
