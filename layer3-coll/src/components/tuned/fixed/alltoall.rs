//! The all-to-alls, in which each rank has a block for every other.

use glass_btl::Result;

use crate::Algorithm::*;
use crate::Choice;
use crate::components::tuned::cutoff::{Cutoff, Declare};

pub(super) fn alltoall_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
    let handful = cutoffs.alltoall_direct_max_ranks.compare(ranks);
    let short = cutoffs.alltoall_short_max_block.compare(block);
    let medium = cutoffs.alltoall_medium_max_block.compare(block);
    let few = cutoffs.alltoall_linear_max_ranks.compare(ranks);
    if ranks == 2 {
        TwoProc.because("two ranks need only one exchange")
    } else if short.holds() && !handful.holds() {
        ModifiedBruck.because("many short blocks are best bundled into few messages").given(short)
    } else if !medium.holds() {
        Pairwise.because("long blocks are best sent one to a rank at a time").given(medium)
    } else if few.holds() {
        Linear.because("starting every transfer at once hides the latencies").given(few)
    } else {
        LinearSync.because("so many transfers are best started a few at a time").given(few)
    }
}

pub(super) fn alltoallv_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize) -> Choice {
    let few = cutoffs.alltoall_linear_max_ranks.compare(ranks);
    if few.holds() {
        BasicLinear.because("starting every transfer at once hides the latencies").given(few)
    } else {
        Pairwise.because("so many transfers are best made one at a time").given(few)
    }
}

pub(super) struct Cutoffs {
    alltoall_direct_max_ranks: Cutoff,
    alltoall_short_max_block: Cutoff,
    alltoall_medium_max_block: Cutoff,
    alltoall_linear_max_ranks: Cutoff,
}

impl Cutoffs {
    pub fn declare(cutoff: Declare) -> Result<Cutoffs> {
        Ok(Cutoffs {
            alltoall_direct_max_ranks: cutoff(
                "coll_tuned_alltoall_direct_max_ranks",
                "7", // Our judgement: latencies that overlap
                "Up to this many ranks, an alltoall never uses Bruck's algorithm.",
            )?,
            alltoall_short_max_block: cutoff(
                "coll_tuned_alltoall_short_max_block",
                "256", // MPICH's judgement: copies, and latencies that overlap
                "Up to this size of block, an alltoall on many ranks uses Bruck's algorithm.",
            )?,
            alltoall_medium_max_block: cutoff(
                "coll_tuned_alltoall_medium_max_block",
                "32k", // MPICH's judgement: incast
                "Above this size of block, an alltoall exchanges pairwise.",
            )?,
            alltoall_linear_max_ranks: cutoff(
                "coll_tuned_alltoall_linear_max_ranks",
                "64", // Our judgement: open requests
                "Up to this many ranks, an alltoall or alltoallv may have all its transfers open at once.",
            )?,
        })
    }
}
