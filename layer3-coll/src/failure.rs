//! How a collective call can fail.

use crate::{Operation, Style};

/// Why a collective call did not succeed on this rank.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// `MPI_ERR_TRUNCATE`: a message was longer or shorter than this rank's arguments say. The
    /// algorithm still ran to its end, so no other rank is left waiting.
    #[error(
        "rank {from} sent {sent} bytes where this rank expects {room}{}; \
         the counts and datatypes of a collective call must describe the same data on every rank",
        if *sent == 0 { " (a rank whose own call has failed sends none)" } else { "" }
    )]
    Truncated {
        /// The sender.
        from: usize,
        /// How long its message was.
        sent: usize,
        /// How long it should have been.
        room: usize,
    },
    /// `MPI_ERR_NO_MEM`. This algorithm, too, ran to its end.
    #[error(
        "the algorithm needs a temporary buffer of {bytes} bytes, and there is not so much memory; \
         make several calls with smaller counts, or give the job more memory"
    )]
    NoMemory {
        /// How much it asked for.
        bytes: usize,
    },
    /// `MPI_ERR_NO_MEM`, on a rank whose result needs data from one that ran out of memory.
    #[error(
        "rank {from} could not send its data, because it or another rank has no memory for a \
         temporary buffer; make several calls with smaller counts, or give the job more memory"
    )]
    NoMemoryElsewhere {
        /// The rank that said so.
        from: usize,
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
