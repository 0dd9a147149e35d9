//! The fixed rules: a decision function for each operation, named as in Open MPI.
//!
//! They look only at what every rank knows alike: the number of ranks, the size in bytes, and whether
//! the operator commutes. Short data wants few rounds; long data wants few bytes on each link.

use super::cutoffs::{Cutoff, Cutoffs};
use crate::Algorithm::*;
use crate::algorithms::is_alltoall_in_place;
use crate::{Algorithm, Call, Choice};

/// `None` for an operation that has only one algorithm.
#[inline]
pub(super) fn decide(cutoffs: &Cutoffs, call: &Call, ranks: usize) -> Option<Choice> {
    let (bytes, commutes) = (call.bytes(ranks), call.is_commutative());
    Some(match call {
        Call::Barrier => barrier_intra_dec_fixed(cutoffs, ranks),
        Call::Bcast { .. } => bcast_intra_dec_fixed(cutoffs, ranks, bytes),
        Call::Reduce { .. } => reduce_intra_dec_fixed(cutoffs, bytes),
        Call::Allreduce(_) => allreduce_intra_dec_fixed(cutoffs, ranks, bytes, commutes),
        Call::Gather { .. } => gather_intra_dec_fixed(cutoffs, ranks, bytes),
        Call::Scatter { .. } => scatter_intra_dec_fixed(cutoffs, ranks, bytes),
        Call::Allgather { .. } => allgather_intra_dec_fixed(cutoffs, ranks, bytes),
        Call::Allgatherv { .. } => allgatherv_intra_dec_fixed(cutoffs, ranks, bytes),
        Call::Alltoall { .. } | Call::Alltoallv { .. } if is_alltoall_in_place(call) => {
            Pairwise.because("in place, blocks are swapped a pair at a time")
        }
        Call::Alltoall { .. } => alltoall_intra_dec_fixed(cutoffs, ranks, bytes),
        Call::Alltoallv { .. } => alltoallv_intra_dec_fixed(cutoffs, ranks),
        Call::ReduceScatter { .. } | Call::ReduceScatterBlock(_) => {
            reduce_scatter_intra_dec_fixed(cutoffs, bytes, commutes)
        }
        Call::Scan(_) | Call::Exscan(_) => scan_intra_dec_fixed(cutoffs, ranks),
        Call::Gatherv { .. } | Call::Scatterv { .. } | Call::Alltoallw { .. } => return None,
        Call::Neighbor { .. } => return None,
    })
}

// ANCHOR: barrier
fn barrier_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize) -> Choice {
    let few = cutoffs.barrier_exchange_max_ranks.compare(ranks);
    if ranks == 2 {
        TwoProc.because("two ranks need only one exchange")
    } else if !few.holds() {
        Tree.because("among very many ranks, a tree sends far fewer messages").given(few)
    } else if ranks.is_power_of_two() {
        RecursiveDoubling.because("the number of ranks is a power of two, so they pair off exactly")
    } else {
        Bruck.because("dissemination takes the fewest rounds when the ranks do not pair off")
    }
}
// ANCHOR_END: barrier

// ANCHOR: bcast
fn bcast_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, bytes: usize) -> Choice {
    let flat = cutoffs.bcast_linear_max_ranks.compare(ranks);
    let short = cutoffs.bcast_short_max_bytes.compare(bytes);
    let few = cutoffs.bcast_tree_max_ranks.compare(ranks);
    let medium = cutoffs.bcast_medium_max_bytes.compare(bytes);
    if flat.holds() {
        BasicLinear.because("among so few ranks, a tree saves no round").given(flat)
    } else if short.holds() {
        Binomial.because("short data wants the fewest rounds").given(short)
    } else if few.holds() {
        Binomial
            .because("among few ranks, the tree is too shallow to be worth splitting")
            .given(few)
    } else if medium.holds() {
        ScatterAllgather.because("data of medium size wants few bytes and few rounds").given(medium)
    } else {
        ScatterAllgatherRing.because("long data wants few bytes, between neighbours").given(medium)
    }
}
// ANCHOR_END: bcast

fn reduce_intra_dec_fixed(cutoffs: &Cutoffs, bytes: usize) -> Choice {
    let short = cutoffs.reduce_short_max_bytes.compare(bytes);
    if short.holds() {
        Binomial.because("a short vector wants the fewest rounds").given(short)
    } else {
        Rabenseifner.because("a long vector is best combined by all ranks at once").given(short)
    }
}

// ANCHOR: allreduce
fn allreduce_intra_dec_fixed(
    cutoffs: &Cutoffs,
    ranks: usize,
    bytes: usize,
    commutes: bool,
) -> Choice {
    let short = cutoffs.allreduce_short_max_bytes.compare(bytes);
    if short.holds() {
        return RecursiveDoubling.because("a short vector wants the fewest rounds").given(short);
    }
    let small_pieces = cutoffs.allreduce_halving_max_piece.compare(bytes / ranks);
    let cached_pieces = cutoffs.allreduce_ring_max_piece.compare(bytes / ranks);
    if !commutes {
        Rabenseifner.because("the vector is long, and the operator needs rank order").given(short)
    } else if !cached_pieces.holds() {
        let choice = SegmentedRing.because("each rank's piece would outgrow the cache");
        Choice { segment: cached_pieces.limit, ..choice.given(cached_pieces) }
    } else if ranks.is_power_of_two() {
        Rabenseifner.because("the vector is long, and the ranks pair off exactly").given(short)
    } else if small_pieces.holds() {
        Rabenseifner.because("a ring's pieces would be too short for its steps").given(small_pieces)
    } else {
        Ring.because("a ring moves the fewest bytes on any number of ranks").given(small_pieces)
    }
}
// ANCHOR_END: allreduce

fn gather_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
    let limits = (cutoffs.gather_linear_max_ranks, cutoffs.gather_short_max_block);
    linear_or_binomial(BasicLinear, limits, ranks, block)
}

fn scatter_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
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

fn allgather_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
    let medium = cutoffs.allgather_doubling_max_bytes.compare(block * ranks);
    if ranks > 2 && ranks.is_power_of_two() && medium.holds() {
        RecursiveDoubling.because("the ranks pair off exactly, in the fewest rounds").given(medium)
    } else {
        allgatherv_intra_dec_fixed(cutoffs, ranks, block)
    }
}

fn allgatherv_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, mean_block: usize) -> Choice {
    let short = cutoffs.allgather_bruck_max_bytes.compare(mean_block * ranks);
    if ranks == 2 {
        TwoProc.because("two ranks need only one exchange")
    } else if short.holds() {
        Bruck.because("short data wants the fewest rounds, on any number of ranks").given(short)
    } else {
        Ring.because("long blocks are best passed between neighbours, with no copy").given(short)
    }
}

fn alltoall_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, block: usize) -> Choice {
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

fn alltoallv_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize) -> Choice {
    let few = cutoffs.alltoall_linear_max_ranks.compare(ranks);
    if few.holds() {
        BasicLinear.because("starting every transfer at once hides the latencies").given(few)
    } else {
        Pairwise.because("so many transfers are best made one at a time").given(few)
    }
}

fn reduce_scatter_intra_dec_fixed(cutoffs: &Cutoffs, bytes: usize, commutes: bool) -> Choice {
    let short = cutoffs.reduce_scatter_short_max_bytes.compare(bytes);
    if !commutes {
        Butterfly.because("the operator needs rank order")
    } else if short.holds() {
        RecursiveHalving.because("a short vector wants the fewest rounds").given(short)
    } else {
        Pairwise
            .because("a long vector wants the fewest bytes, on any number of ranks")
            .given(short)
    }
}

fn scan_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize) -> Choice {
    let few = cutoffs.scan_linear_max_ranks.compare(ranks);
    if few.holds() {
        Linear.because("among so few ranks, doubling saves no round").given(few)
    } else {
        RecursiveDoubling.because("doubling takes the fewest rounds").given(few)
    }
}
