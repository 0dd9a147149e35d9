//! How a collective call can fail.

use crate::{Operation, Style};

/// Why a collective call did not succeed on this rank.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// `MPI_ERR_TRUNCATE`. The algorithm still ran to its end, so no other rank is left waiting.
    #[error(
        "rank {from} sent {sent} bytes where this rank has room for {room}; \
         the counts and datatypes of a collective call must describe the same data on every rank"
    )]
    Truncated {
        /// The sender.
        from: usize,
        /// How long its message was.
        sent: usize,
        /// How long it should have been.
        room: usize,
    },
    /// The user has left out every component that could take the call.
    #[error(
        "no coll component takes a {style} {operation} on this communicator; allow `{remedy}` in \
         the parameter coll, or set coll_base_verbose to 1 to see why each was passed over"
    )]
    Unserved {
        /// What was called.
        operation: Operation,
        /// How it was called.
        style: Style,
        /// A component that would take it.
        remedy: &'static str,
    },
    /// A component gave up, for the reason that it states.
    #[error("{0}")]
    Component(String),
    /// A lower layer failed, and the job cannot go on.
    #[error(transparent)]
    Fatal(#[from] glass_btl::Error),
}
