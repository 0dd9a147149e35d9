//! Watching the library from outside: which call a thread is in, and the way to tell `mpiexec`.

mod arguments;
pub mod channel;
mod current;
mod order;
mod profile;
mod recorder;
pub mod site;
mod sites;
pub mod stack;
mod tools;
mod watched;

pub use self::arguments::Kind;
pub use self::current::with_current;
pub use self::tools::{begin_progress_turn, enter_watched, is_narrated, start_tools, watch};
pub use crate::base::entry::Entry;
pub use crate::base::listeners::{Moment, listen};
