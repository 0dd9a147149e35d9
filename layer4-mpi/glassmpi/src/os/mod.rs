//! Everything in the command that is particular to Linux, or needs `unsafe`.

#![allow(unsafe_code)]

mod children;
mod guard;
mod stream;
mod topology;
mod watch;

pub use children::{Inheritance, end_descendants, reap};
pub use guard::{Signals, guarded};
pub use stream::{Intake, is_in_background, nonblocking, terminal_or_pipe};
pub use topology::{Unit, cores};
pub use watch::Watch;
