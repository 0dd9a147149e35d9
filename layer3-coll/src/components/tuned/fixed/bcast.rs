//! The broadcast: a tree for short data, and for long data a scatter and an allgather.

use glass_btl::Result;

use crate::Algorithm::*;
use crate::Choice;
use crate::components::tuned::cutoff::{Cutoff, Declare};

// ANCHOR: bcast
pub(super) fn bcast_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize, bytes: usize) -> Choice {
    let flat = cutoffs.bcast_linear_max_ranks.compare(ranks);
    let short = cutoffs.bcast_short_max_bytes.compare(bytes);
    let medium = cutoffs.bcast_medium_max_bytes.compare(bytes);
    if flat.holds() {
        BasicLinear.because("among so few ranks, a tree saves no round").given(flat)
    } else if short.holds() {
        Binomial.because("short data wants the fewest rounds").given(short)
    } else if medium.holds() {
        ScatterAllgather.because("data of medium size wants few bytes and few rounds").given(medium)
    } else {
        ScatterAllgatherRing.because("long data wants few bytes, between neighbours").given(medium)
    }
}
// ANCHOR_END: bcast

pub(super) struct Cutoffs {
    bcast_linear_max_ranks: Cutoff,
    bcast_short_max_bytes: Cutoff,
    bcast_medium_max_bytes: Cutoff,
}

impl Cutoffs {
    pub fn declare(cutoff: Declare) -> Result<Cutoffs> {
        Ok(Cutoffs {
            bcast_linear_max_ranks: cutoff(
                "coll_tuned_bcast_linear_max_ranks",
                "3", // Model
                "Up to this many ranks, a broadcast's root sends to each itself.",
            )?,
            bcast_short_max_bytes: cutoff(
                "coll_tuned_bcast_short_max_bytes",
                "40k", // Model
                "Up to this size, a broadcast uses a binomial tree.",
            )?,
            bcast_medium_max_bytes: cutoff(
                "coll_tuned_bcast_medium_max_bytes",
                "512k", // MPICH's judgement: congestion
                "Above this size, a scattered broadcast is collected round a ring.",
            )?,
        })
    }
}
