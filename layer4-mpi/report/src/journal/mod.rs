//! How a rank's calls and [`Event`](glass_runtime::Event)s reach its launcher, for `--explain` and `--trace`.
//!
//! The rank appends [`Record`]s to a [`Journal`], a ring in memory that the launcher shares. So a
//! record costs no system call, and whatever was written outlives a rank that is killed.

mod record;
mod ring;

pub use record::{Record, Stamp, frames, records};
pub use ring::Journal;
