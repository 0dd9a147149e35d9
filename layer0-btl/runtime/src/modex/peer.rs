//! The two ways to name a process.

use std::fmt;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Another process, as this one numbers it. The job's own processes go by their world rank; those
/// of other jobs get the numbers after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Peer(pub u32);

impl Peer {
    /// The peer's place in a table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "rank {}", self.0)
    }
}

/// A process, as every process of every job names it. Send this, never a [`Peer`].
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
)]
#[repr(C)]
pub struct ProcessName {
    /// A number that no other job has.
    pub job: u64,
    /// The rank in that job's `MPI_COMM_WORLD`.
    pub rank: u64,
}
