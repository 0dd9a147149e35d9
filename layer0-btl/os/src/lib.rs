//! What do the kernel and the processor offer?
//!
//! Here is every system call that the standard library does not make for us. This crate serves the
//! library itself, and any release may change it.
#![allow(unsafe_code)]

mod cache;
mod cores;
mod descriptor;
mod doorbell;
mod fence;
mod hardware;
mod lifeline;
mod mutex;
mod namespace;
mod process;
mod region;
mod sleep;
mod valgrind;

use std::io;

pub use cache::prefetch_for_write;
pub use cores::{affinity, cores, cores_if_unbound, current_core, yield_core};
pub use descriptor::above_stdio;
pub use doorbell::{Doorbell, NamedDoorbell};
pub use fence::AsymmetricFence;
pub use hardware::Hardware;
pub use lifeline::die_when_pipe_closes;
pub use mutex::Mutex;
pub use namespace::{pid_namespace, sharing_domain};
pub use process::*;
pub use region::{RegionKey, SharedRegion};
pub use sleep::Sleep;
pub use valgrind::mark_as_set;

/// Turns a system call's -1 into its `errno`.
fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
