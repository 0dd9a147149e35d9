//! The reductions. Unless the operator is exact, only an algorithm that keeps the
//! [fixed order](crate::order) is chosen, so no cut-off changes the bits of a result.

use glass_btl::Result;

use crate::Algorithm::*;
use crate::Choice;
use crate::components::tuned::cutoff::{Cutoff, Declare};
use crate::order::LINEAR_SCAN_MAX_RANKS;

pub(super) fn reduce_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, bytes: usize) -> Choice {
    let short = match ranks {
        2 => cutoffs.reduce_pair_max_bytes.compare(bytes),
        _ => cutoffs.reduce_short_max_bytes.compare(bytes),
    };
    if short.holds() {
        Binomial.because("a short vector wants the fewest rounds").given(short)
    } else {
        Rabenseifner.because("a long vector is best combined by all ranks at once").given(short)
    }
}

// ANCHOR: allreduce
pub(super) fn allreduce_intra_dec_fixed(
    cutoffs: &Cutoffs,
    ranks: usize,
    bytes: usize,
    is_exact: bool,
) -> Choice {
    let short = match ranks {
        2 => cutoffs.allreduce_pair_max_bytes.compare(bytes),
        _ => cutoffs.allreduce_short_max_bytes.compare(bytes),
    };
    if short.holds() {
        return RecursiveDoubling.because("a short vector wants the fewest rounds").given(short);
    }
    let small_pieces = cutoffs.allreduce_halving_max_piece.compare(bytes / ranks);
    let cached_pieces = cutoffs.allreduce_ring_max_piece.compare(bytes / ranks);
    let few = cutoffs.allreduce_pairwise_max_ranks.compare(ranks);
    if !is_exact && !few.holds() {
        Rabenseifner.because("it keeps the order, and each rank has few partners").given(few)
    } else if !cached_pieces.holds() {
        let algorithm = if is_exact { SegmentedRing } else { Pairwise };
        let choice = algorithm.because("each rank's piece would outgrow the cache");
        Choice { segment: cached_pieces.limit, ..choice.given(cached_pieces) }
    } else if ranks.is_power_of_two() {
        Rabenseifner.because("the vector is long, and the ranks pair off exactly").given(short)
    } else if small_pieces.holds() {
        Rabenseifner.because("a ring's pieces would be too short for its steps").given(small_pieces)
    } else if is_exact {
        Ring.because("a ring moves the fewest bytes on any number of ranks").given(small_pieces)
    } else {
        Pairwise.because("it moves as few bytes as a ring, and keeps the order").given(small_pieces)
    }
}
// ANCHOR_END: allreduce

pub(super) fn reduce_scatter_intra_dec_fixed(
    cutoffs: &Cutoffs,
    bytes: usize,
    is_exact: bool,
) -> Choice {
    let short = cutoffs.reduce_scatter_short_max_bytes.compare(bytes);
    if !short.holds() {
        Pairwise.because("a long vector wants the fewest bytes").given(short)
    } else if is_exact {
        RecursiveHalving.because("a short vector wants the fewest rounds").given(short)
    } else {
        Butterfly.because("it has the fewest rounds that keep the order").given(short)
    }
}

pub(super) fn scan_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, is_exact: bool) -> Choice {
    let few = cutoffs.scan_linear_max_ranks.compare(ranks);
    if !few.holds() {
        RecursiveDoubling.because("doubling takes the fewest rounds").given(few)
    } else if is_exact || ranks <= LINEAR_SCAN_MAX_RANKS {
        Linear.because("among so few ranks, doubling saves no round").given(few)
    } else {
        RecursiveDoubling.because("a line of so many ranks would not keep the order")
    }
}

pub(super) struct Cutoffs {
    reduce_short_max_bytes: Cutoff,
    reduce_pair_max_bytes: Cutoff,
    allreduce_short_max_bytes: Cutoff,
    allreduce_pair_max_bytes: Cutoff,
    allreduce_halving_max_piece: Cutoff,
    allreduce_ring_max_piece: Cutoff,
    allreduce_pairwise_max_ranks: Cutoff,
    reduce_scatter_short_max_bytes: Cutoff,
    scan_linear_max_ranks: Cutoff,
}

impl Cutoffs {
    pub fn declare(cutoff: Declare) -> Result<Cutoffs> {
        Ok(Cutoffs {
            reduce_short_max_bytes: cutoff(
                "coll_tuned_reduce_short_max_bytes",
                "96k", // Model
                "Up to this size, a reduce uses a binomial tree; above, Rabenseifner's algorithm.",
            )?,
            reduce_pair_max_bytes: cutoff(
                "coll_tuned_reduce_pair_max_bytes",
                "1m", // Measured
                "What takes the place of coll_tuned_reduce_short_max_bytes between two ranks.",
            )?,
            allreduce_short_max_bytes: cutoff(
                "coll_tuned_allreduce_short_max_bytes",
                "24k", // Model
                "Up to this size, an allreduce uses recursive doubling.",
            )?,
            allreduce_pair_max_bytes: cutoff(
                "coll_tuned_allreduce_pair_max_bytes",
                "512k", // Measured
                "What takes the place of coll_tuned_allreduce_short_max_bytes between two ranks.",
            )?,
            allreduce_halving_max_piece: cutoff(
                "coll_tuned_allreduce_halving_max_piece",
                "7k", // Model
                "Above this many bytes for each rank, an allreduce on an awkward number of ranks uses the ring.",
            )?,
            allreduce_ring_max_piece: cutoff(
                "coll_tuned_allreduce_ring_max_piece",
                "1m", // Our judgement: caches
                "Above this many bytes for each rank, a ring allreduce is cut into segments of this size.",
            )?,
            allreduce_pairwise_max_ranks: cutoff(
                "coll_tuned_allreduce_pairwise_max_ranks",
                "64", // Our judgement: connections
                "Up to this many ranks, `pairwise` replaces the ring for an operator that is not exact; above, Rabenseifner's algorithm does.",
            )?,
            reduce_scatter_short_max_bytes: cutoff(
                "coll_tuned_reduce_scatter_short_max_bytes",
                "512k", // MPICH's judgement: no one crossover suits all numbers of ranks
                "Up to this size, a reduce-scatter uses recursive halving or the butterfly; above, it exchanges pairwise.",
            )?,
            scan_linear_max_ranks: cutoff(
                "coll_tuned_scan_linear_max_ranks",
                "3", // Model
                "Up to this many ranks, a scan passes its total down the line, if that gives the same bits.",
            )?,
        })
    }
}
