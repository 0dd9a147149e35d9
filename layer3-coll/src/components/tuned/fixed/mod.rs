//! The fixed rules: a decision function for each operation, named as in Open MPI, and beside it the
//! cut-offs that it uses.
//!
//! They look only at what every rank knows alike: the number of ranks, the size in bytes, and whether
//! the operator is exact. Short data wants few rounds; long data wants few bytes on each link.

mod alltoall;
mod barrier;
mod bcast;
mod gather;
mod reduce;

use glass_btl::Result;

use self::alltoall::{alltoall_intra_dec_fixed, alltoallv_intra_dec_fixed};
use self::barrier::barrier_intra_dec_fixed;
use self::bcast::bcast_intra_dec_fixed;
use self::gather::*;
use self::reduce::*;
use super::cutoff::Declare;
use crate::algorithms::is_alltoall_in_place;
use crate::{Algorithm, Call, Choice};

/// Every number in the fixed rules.
pub(super) struct Cutoffs {
    barrier: barrier::Cutoffs,
    bcast: bcast::Cutoffs,
    reduce: reduce::Cutoffs,
    gather: gather::Cutoffs,
    alltoall: alltoall::Cutoffs,
}

impl Cutoffs {
    pub fn declare(cutoff: Declare) -> Result<Cutoffs> {
        Ok(Cutoffs {
            barrier: barrier::Cutoffs::declare(cutoff)?,
            bcast: bcast::Cutoffs::declare(cutoff)?,
            reduce: reduce::Cutoffs::declare(cutoff)?,
            gather: gather::Cutoffs::declare(cutoff)?,
            alltoall: alltoall::Cutoffs::declare(cutoff)?,
        })
    }
}

/// `None` for an operation that has only one algorithm.
#[inline]
pub(super) fn decide(cutoffs: &Cutoffs, call: &Call, ranks: usize) -> Option<Choice> {
    let Cutoffs { barrier, bcast, reduce, gather, alltoall } = cutoffs;
    let bytes = || call.bytes(ranks);
    Some(match call {
        Call::Barrier => barrier_intra_dec_fixed(barrier, ranks),
        Call::Bcast { .. } => bcast_intra_dec_fixed(bcast, ranks, bytes()),
        Call::Reduce { .. } => reduce_intra_dec_fixed(reduce, ranks, bytes()),
        Call::Allreduce(operands) => {
            allreduce_intra_dec_fixed(reduce, ranks, bytes(), operands.op.is_exact())
        }
        Call::ReduceScatter { operands, .. } | Call::ReduceScatterBlock(operands) => {
            reduce_scatter_intra_dec_fixed(reduce, bytes(), operands.op.is_exact())
        }
        Call::Scan(operands) | Call::Exscan(operands) => {
            scan_intra_dec_fixed(reduce, ranks, operands.op.is_exact())
        }
        Call::Gather { .. } => gather_intra_dec_fixed(gather, ranks, bytes()),
        Call::Scatter { .. } => scatter_intra_dec_fixed(gather, ranks, bytes()),
        Call::Allgather { .. } => allgather_intra_dec_fixed(gather, ranks, bytes()),
        Call::Allgatherv { .. } => allgatherv_intra_dec_fixed(gather, ranks, bytes()),
        Call::Alltoall { .. } | Call::Alltoallv { .. } if is_alltoall_in_place(call) => {
            Algorithm::Pairwise.because("in place, blocks are swapped a pair at a time")
        }
        Call::Alltoall { .. } => alltoall_intra_dec_fixed(alltoall, ranks, bytes()),
        Call::Alltoallv { .. } => alltoallv_intra_dec_fixed(alltoall, ranks),
        Call::Gatherv { .. } | Call::Scatterv { .. } | Call::Alltoallw { .. } => return None,
        Call::Neighbor { .. } => return None,
    })
}
