//! The tuning of a [`Round`]. The protocol is correct whatever these functions do.

use std::sync::atomic::Ordering::Relaxed;

use glass_os as os;

use super::round::Round;

/// After so many yields a rank enters the progress loop, so that its messages keep moving.
const MOST_YIELDS: usize = 3;

/// How a rank waits for a post.
pub struct Backoff {
    /// How many more times it looks at a flag before it enters the progress loop, if crowded.
    pub spins: usize,
    /// Do ranks outnumber cores? It is rank 0's opinion, so that all decide alike.
    pub is_crowded: bool,
    pub prefetches: bool,
}

impl Backoff {
    /// Watches `rank`'s flag for round `number`, and nothing else, for a moment. Has it come?
    // ANCHOR: watch
    #[inline]
    pub fn watch(&self, round: &Round, rank: usize, number: u64) -> bool {
        let (progress, mut yields) = (&round.team.communicator().progress, 0);
        while self.is_crowded && !round.has_posted(rank, number) && is_core_needed(round) {
            if yields == MOST_YIELDS || !progress.give_way() {
                return progress.should_nap()
                    && round.nap(Some(rank), || round.has_posted(rank, number));
            }
            yields += 1;
        }
        (0..=self.spins).any(|_| round.has_posted(rank, number))
    }
    // ANCHOR_END: watch

    /// One nap for all the others saves one for each.
    #[inline]
    pub fn before_hearing_all(&self, round: &Round) {
        if self.is_crowded && round.team.communicator().progress.should_nap() {
            round.nap(None, || round.have_all_posted());
        }
    }

    /// Takes the next flag slot's cache line back from its last readers, ahead of the next post.
    // ANCHOR: prefetch
    #[inline]
    pub fn prefetch_next_slot(&self, round: &Round) {
        if self.prefetches {
            os::prefetch_for_write(round.segment.flag_slot(round.team.rank(), round.number + 1));
        }
    }
    // ANCHOR_END: prefetch
}

/// Has another rank of this core yet to post, or gone on to later rounds? If not, yielding would only
/// run ranks that are waiting too, and this one would be behind them all when the last post comes.
fn is_core_needed(round: &Round) -> bool {
    let core_of = |rank| &round.segment.area(rank).core;
    let (core, me) = (os::current_core(), round.team.rank());
    // A needless store would take the cache line from every rank that reads it.
    if core_of(me).load(Relaxed) != core {
        core_of(me).store(core, Relaxed);
    }
    let mut neighbours = round.team.others().filter(|&rank| core_of(rank).load(Relaxed) == core);
    neighbours.any(|rank| {
        !round.has_posted(rank, round.number) || round.has_posted(rank, round.number + 1)
    })
}
