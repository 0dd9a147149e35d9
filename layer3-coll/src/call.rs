//! A collective call with its arguments: what layer 4 hands down.

use glass_pml::Buffer;

use crate::{Operation, Reduction};

/// One call of a collective operation, as this rank made it.
///
/// * `None` in place of a buffer is `MPI_IN_PLACE`.
/// * An argument that means nothing on this rank, such as `recv` away from the root, is empty.
/// * A buffer with a block for each rank is all the blocks, end to end. The v and w forms list them.
/// * On an intercommunicator, "each rank" is each rank of the remote group.
#[derive(Clone)]
#[allow(missing_docs, reason = "the fields are the standard's arguments")]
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

/// The `root` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// This rank of the communicator; on an intercommunicator, of the remote group.
    Rank(usize),
    /// `MPI_ROOT`: this process, on an intercommunicator.
    Me,
    /// `MPI_PROC_NULL`: another process of this group, on an intercommunicator.
    ProcNull,
}

impl Root {
    /// The root of a call on an intracommunicator.
    ///
    /// # Panics
    /// On the two values that only an intercommunicator takes.
    #[inline]
    pub fn rank(self) -> usize {
        match self {
            Root::Rank(rank) => rank,
            Root::Me | Root::ProcNull => panic!("{self:?} is a root only on an intercommunicator"),
        }
    }
}

/// The arguments of a reduction. The buffers may have gaps; a module is handed packed ones.
#[derive(Clone)]
pub struct Operands {
    /// This rank's contribution. With `None`, it is in `recv`.
    pub send: Option<Buffer>,
    /// Where the result goes.
    pub recv: Buffer,
    /// What to combine the elements with.
    pub op: Reduction,
}

impl Operands {
    /// This rank's contribution, wherever it is.
    #[inline]
    pub fn input(&self) -> &Buffer {
        self.send.as_ref().unwrap_or(&self.recv)
    }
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

    /// The size to decide by, on an intracommunicator of `ranks`: a reduction's whole vector, or
    /// else one rank's block. Ranks may use different datatypes, but they all get this same number.
    /// It is 0 for the forms in which no rank knows the others' sizes.
    #[inline]
    pub fn bytes(&self, ranks: usize) -> usize {
        match self {
            Call::Bcast { data, .. } => data.len(),
            Call::Gather { send: Some(block), .. } | Call::Scatter { recv: Some(block), .. } => {
                block.len()
            }
            Call::Gather { recv: all, .. }
            | Call::Scatter { send: all, .. }
            | Call::Allgather { recv: all, .. }
            | Call::Alltoall { recv: all, .. } => all.len() / ranks,
            Call::Allgatherv { recv, .. } => recv.iter().map(Buffer::len).sum::<usize>() / ranks,
            _ => self.operands().map_or(0, |operands| operands.input().len()),
        }
    }

    /// The operands, if this is a reduction.
    #[inline]
    pub fn operands(&self) -> Option<&Operands> {
        match self {
            Call::Reduce { operands, .. }
            | Call::Allreduce(operands)
            | Call::ReduceScatter { operands, .. }
            | Call::ReduceScatterBlock(operands)
            | Call::Scan(operands)
            | Call::Exscan(operands) => Some(operands),
            _ => None,
        }
    }

    /// May the ranks' contributions be combined in any order?
    #[inline]
    pub fn is_commutative(&self) -> bool {
        self.operands().is_none_or(|operands| operands.op.is_commutative())
    }
}
