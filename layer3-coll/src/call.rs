//! A collective call with its arguments: what layer 4 hands down.

mod data;
mod root;

use glass_pml::Buffer;

pub use self::data::Operands;
pub use self::root::Root;
use crate::Operation;

/// One call of a collective operation, as this rank made it.
///
/// * `None` in place of a buffer is `MPI_IN_PLACE`.
/// * An argument that means nothing on this rank, such as `recv` away from the root, is empty.
/// * A buffer with a block for each rank is all the blocks, end to end. The v and w forms list them.
/// * On an intercommunicator, "each rank" is each rank of the remote group.
#[derive(Clone)]
#[allow(missing_docs, reason = "the fields are the standard's arguments")]
#[non_exhaustive]
pub enum Call {
    Barrier,
    Bcast {
        data: Buffer,
        root: Root,
    },
    Gather {
        send: Option<Buffer>,
        recv: Buffer,
        root: Root,
    },
    Gatherv {
        send: Option<Buffer>,
        recv: Vec<Buffer>,
        root: Root,
    },
    Scatter {
        send: Buffer,
        recv: Option<Buffer>,
        root: Root,
    },
    Scatterv {
        send: Vec<Buffer>,
        recv: Option<Buffer>,
        root: Root,
    },
    Allgather {
        send: Option<Buffer>,
        recv: Buffer,
    },
    Allgatherv {
        send: Option<Buffer>,
        recv: Vec<Buffer>,
    },
    Alltoall {
        send: Option<Buffer>,
        recv: Buffer,
    },
    Alltoallv {
        send: Option<Vec<Buffer>>,
        recv: Vec<Buffer>,
    },
    Alltoallw {
        send: Option<Vec<Buffer>>,
        recv: Vec<Buffer>,
    },
    Reduce {
        operands: Operands,
        root: Root,
    },
    Allreduce(Operands),
    /// `lengths` has the bytes of each local rank's share. In place, `recv` is the whole input, and
    /// this rank's share is left at its start.
    ReduceScatter {
        operands: Operands,
        lengths: Vec<usize>,
    },
    /// [`Call::ReduceScatter`] with equal shares.
    ReduceScatterBlock(Operands),
    Scan(Operands),
    Exscan(Operands),
    /// Any of the five neighbourhood operations, as (rank, block) pairs without `MPI_PROC_NULL`.
    ///
    /// A rank that is listed twice has its blocks matched in list order. So for each dimension of a
    /// Cartesian topology, list the sends as (lower, upper) and the receives as (upper, lower).
    Neighbor {
        operation: Operation,
        sends: Vec<(usize, Buffer)>,
        receives: Vec<(usize, Buffer)>,
    },
}

impl Call {
    /// Which operation this is.
    #[inline]
    pub fn operation(&self) -> Operation {
        match self {
            Call::Barrier => Operation::Barrier,
            Call::Bcast { .. } => Operation::Bcast,
            Call::Gather { .. } => Operation::Gather,
            Call::Gatherv { .. } => Operation::Gatherv,
            Call::Scatter { .. } => Operation::Scatter,
            Call::Scatterv { .. } => Operation::Scatterv,
            Call::Allgather { .. } => Operation::Allgather,
            Call::Allgatherv { .. } => Operation::Allgatherv,
            Call::Alltoall { .. } => Operation::Alltoall,
            Call::Alltoallv { .. } => Operation::Alltoallv,
            Call::Alltoallw { .. } => Operation::Alltoallw,
            Call::Reduce { .. } => Operation::Reduce,
            Call::Allreduce(_) => Operation::Allreduce,
            Call::ReduceScatter { .. } => Operation::ReduceScatter,
            Call::ReduceScatterBlock(_) => Operation::ReduceScatterBlock,
            Call::Scan(_) => Operation::Scan,
            Call::Exscan(_) => Operation::Exscan,
            Call::Neighbor { operation, .. } => *operation,
        }
    }
}
