//! Finding the MPI call that this thread is in, and where the program made it.
#![allow(unsafe_code)]

use std::ptr;

use super::{site, stack};
use crate::base::entry::Entry;
use crate::base::listeners::latest_entries;

/// Shows `report` the innermost call that this thread is in, if it is in one. It walks the stack,
/// which takes microseconds. It allocates nothing, so a handler of a fatal signal may use it.
pub fn with_current<T>(report: impl FnOnce(&Entry) -> T) -> Option<T> {
    let entries = latest_entries().into_iter();
    let innermost =
        entries.filter(|it| !it.is_null() && site::is_on_this_stack(it.addr())).min()?;
    // SAFETY: an entry is withdrawn before its frame ends, and this one is in a frame of ours.
    Some(report(unsafe { &*innermost.cast::<Entry>() }))
}

impl Entry<'_> {
    /// Where in the program this call will return to, or 0.
    /// It unwinds the stack, which takes about a microsecond, so only tools ask.
    pub fn return_address(&self) -> usize {
        let (place, mut found) = (ptr::from_ref(self).addr(), None);
        site::walk_stack(&mut |frame| {
            let is_programs = frame.stack_pointer > place && !stack::is_ours(frame.return_address);
            found = is_programs.then_some(frame.return_address);
            found.is_none()
        });
        found.unwrap_or(0)
    }
}
