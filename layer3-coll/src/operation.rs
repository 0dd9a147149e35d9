//! The names of the collective operations, and the three ways to call each.

use strum::{Display, IntoStaticStr, VariantArray};

/// A collective operation. `as usize` gives Open MPI's number for it, which rules files use.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "these are the standard's names")]
#[non_exhaustive]
pub enum Operation {
    Allgather,
    Allgatherv,
    Allreduce,
    Alltoall,
    Alltoallv,
    Alltoallw,
    Barrier,
    Bcast,
    Exscan,
    Gather,
    Gatherv,
    Reduce,
    ReduceScatter,
    ReduceScatterBlock,
    Scan,
    Scatter,
    Scatterv,
    NeighborAllgather,
    NeighborAllgatherv,
    NeighborAlltoall,
    NeighborAlltoallv,
    NeighborAlltoallw,
}

impl Operation {
    /// Every operation, in the order of their numbers.
    pub const ALL: &[Operation] = Operation::VARIANTS;

    /// The name as parameters spell it, such as `reduce_scatter`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The operation of this name, in any letter case.
    pub fn named(name: &str) -> Option<Operation> {
        Operation::ALL.iter().copied().find(|known| known.name().eq_ignore_ascii_case(name))
    }

    /// Does it exchange with a topology's neighbours only?
    pub fn is_neighborhood(self) -> bool {
        self as usize >= Operation::NeighborAllgather as usize
    }
}

/// How an operation was called.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Style {
    /// `MPI_Bcast`: one at a time, in the same order on every rank.
    Blocking,
    /// `MPI_Ibcast`: started in the same order on every rank, and then in flight together.
    Nonblocking,
    /// `MPI_Bcast_init`: planned in the same order on every rank, and started in any order.
    Persistent,
}
