//! What does a rank tell its launcher?
//!
//! The library and `mpiexec` both link this crate, so they agree on every byte.
//!
//! | What | How it travels | In |
//! |---|---|---|
//! | Evidence of a deadlock, a crash or a mistake | Messages on a private socket, the *channel* | [`diagnosis`], [`check`], [`hang`], [`stack`] |
//! | Calls and events, for `--explain` and `--trace` | Records in a ring of shared memory | [`journal`] |
//! | Totals by call site, for `--profile` | A table in shared memory | [`profile`] |
//! | The outcomes of races, for `--record`, `--replay` and `--explore` | Messages on the channel | [`replay`] |
//! | The times of algorithms, for `glassmpi tune` | Lines of rank 0's output | [`tune`] |
//!
//! Both also know a second MPI by the same signs, in [`other_mpi`]. What the launcher stores of all this has a [`version`].
//!
//! This crate serves the library itself, and any release may change it.

pub mod check;
pub mod diagnosis;
pub mod hang;
pub mod journal;
pub mod other_mpi;
pub mod profile;
pub mod replay;
pub mod stack;
pub mod tune;
pub mod version;

/// The environment variable that gives a rank its channel, as `DESCRIPTOR:INODE`. The name holds a
/// version, so that a library that would not understand the launcher sees no channel.
pub const CHANNEL_VARIABLE: &str = "GLASS_CHANNEL_1";
