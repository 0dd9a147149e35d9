//! Everything in the command that is particular to Linux, or needs `unsafe`.

#![allow(unsafe_code)]

mod account;
mod children;
mod family;
mod guard;
mod poll_set;
mod stream;
mod topology;

pub use account::{local_time, user_name};
pub use children::{Inheritance, end_descendants, parent_of, reap, signal_thread};
pub use family::{Status, descendants, has_variable, ignores, is_alive};
pub use guard::{Signals, guarded};
pub use poll_set::PollSet;
pub use stream::{StreamReader, is_in_background, nonblocking, terminal_or_pipe, trusted_peer};
pub use topology::{Unit, cores};
