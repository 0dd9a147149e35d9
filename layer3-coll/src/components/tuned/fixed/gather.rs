//! The operations in which each rank has one block: gather, scatter and allgather.

use glass_btl::Result;

use crate::Algorithm::*;
use crate::components::tuned::cutoff::{Cutoff, Declare};
use crate::{Algorithm, Choice};

pub(super) fn gather_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
    let limits = (cutoffs.gather_linear_max_ranks, cutoffs.gather_short_max_block);
    linear_or_binomial(BasicLinear, limits, ranks, block)
}

pub(super) fn scatter_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
    let limits = (cutoffs.scatter_linear_max_ranks, cutoffs.scatter_short_max_block);
    linear_or_binomial(LinearNb, limits, ranks, block)
}

fn linear_or_binomial(
    linear: Algorithm,
    limits: (Cutoff, Cutoff),
    ranks: usize,
    block: usize,
) -> Choice {
    let (few, short) = (limits.0.compare(ranks), limits.1.compare(block));
    if few.holds() {
        linear.because("the root can talk to so few ranks itself").given(few)
    } else if short.holds() {
        Binomial.because("short blocks are best bundled into few messages").given(short)
    } else {
        linear.because("a tree would move each long block several times").given(short)
    }
}

pub(super) fn allgather_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
    let medium = cutoffs.allgather_doubling_max_bytes.compare(block * ranks);
    if ranks > 2 && ranks.is_power_of_two() && medium.holds() {
        RecursiveDoubling.because("the ranks pair off exactly, in the fewest rounds").given(medium)
    } else {
        allgatherv_intra_dec_fixed(cutoffs, ranks, block)
    }
}

pub(super) fn allgatherv_intra_dec_fixed(
    cutoffs: &Cutoffs,
    ranks: usize,
    mean_block: usize,
) -> Choice {
    let short = cutoffs.allgather_bruck_max_bytes.compare(mean_block * ranks);
    if ranks == 2 {
        TwoProc.because("two ranks need only one exchange")
    } else if short.holds() {
        Bruck.because("short data wants the fewest rounds, on any number of ranks").given(short)
    } else {
        Ring.because("long blocks are best passed between neighbours, with no copy").given(short)
    }
}

pub(super) struct Cutoffs {
    gather_linear_max_ranks: Cutoff,
    gather_short_max_block: Cutoff,
    scatter_linear_max_ranks: Cutoff,
    scatter_short_max_block: Cutoff,
    allgather_doubling_max_bytes: Cutoff,
    allgather_bruck_max_bytes: Cutoff,
}

impl Cutoffs {
    pub fn declare(cutoff: Declare) -> Result<Cutoffs> {
        Ok(Cutoffs {
            gather_linear_max_ranks: cutoff(
                "coll_tuned_gather_linear_max_ranks",
                "8", // Our judgement: latencies that overlap
                "Up to this many ranks, all send straight to a gather's root.",
            )?,
            gather_short_max_block: cutoff(
                "coll_tuned_gather_short_max_block",
                "4k", // Our judgement: copies and scratch memory
                "Up to this size of block, a gather on many ranks uses a binomial tree.",
            )?,
            scatter_linear_max_ranks: cutoff(
                "coll_tuned_scatter_linear_max_ranks",
                "8", // Our judgement: latencies that overlap
                "Up to this many ranks, a scatter's root sends to each itself.",
            )?,
            scatter_short_max_block: cutoff(
                "coll_tuned_scatter_short_max_block",
                "4k", // Our judgement: copies and scratch memory
                "Up to this size of block, a scatter on many ranks uses a binomial tree.",
            )?,
            allgather_doubling_max_bytes: cutoff(
                "coll_tuned_allgather_doubling_max_bytes",
                "512k", // MPICH's judgement: congestion
                "Up to this total size, an allgather on a power of two ranks uses recursive doubling.",
            )?,
            allgather_bruck_max_bytes: cutoff(
                "coll_tuned_allgather_bruck_max_bytes",
                "80k", // MPICH's judgement: congestion and copies
                "Up to this total size, any other allgather or allgatherv uses Bruck's algorithm.",
            )?,
        })
    }
}
