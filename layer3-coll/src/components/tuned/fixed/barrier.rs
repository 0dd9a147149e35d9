//! The barrier has no data, so only the number of ranks decides.

use glass_btl::Result;

use crate::Algorithm::*;
use crate::Choice;
use crate::components::tuned::cutoff::{Cutoff, Declare};

// ANCHOR: barrier
pub(super) fn barrier_intra_dec_fixed(cutoffs: &Cutoffs, ranks: usize) -> Choice {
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

pub(super) struct Cutoffs {
    barrier_exchange_max_ranks: Cutoff,
}

impl Cutoffs {
    pub fn declare(cutoff: Declare) -> Result<Cutoffs> {
        Ok(Cutoffs {
            barrier_exchange_max_ranks: cutoff(
                "coll_tuned_barrier_exchange_max_ranks",
                "1024", // Our judgement: congestion
                "Up to this many ranks, all take part in each round of a barrier; above, it uses a tree.",
            )?,
        })
    }
}
