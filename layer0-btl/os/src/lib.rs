//! What do the kernel and the processor offer?
//!
//! Here is every system call that the standard library does not make for us. This crate serves the
//! library itself, and any release may change it.
#![allow(unsafe_code)]

mod cache;
mod copier;
mod copy;
mod cores;
mod doorbell;
mod fence;
mod hardware;
mod mutex;
mod process;
mod processor;
mod region;
mod sleep;
mod valgrind;

use std::io;

pub use cache::{demote, prepare_to_read, prepare_to_write};
pub use copier::Copier;
pub use copy::{
    HALF_PAGE, OUTGROWS_CACHES, STREAM_FROM, copy_abreast, copy_bytes, copy_for_peer,
    copy_from_afar, copy_through_cache,
};
pub use cores::cores;
pub use cores::{current_core, move_to_core_of, yield_core};
pub use doorbell::Doorbell;
pub use fence::SplitFence;
pub use hardware::Hardware;
pub use mutex::Mutex;
pub use process::*;
pub use processor::{Processor, processor};
pub use processor::{can_demote, is_intel};
pub use region::{RegionKey, SharedRegion};
pub use sleep::Sleep;
pub use valgrind::mark_as_set;

/// Turns a system call's -1 into its `errno`.
fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
