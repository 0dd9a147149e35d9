//! Meeting when ranks outnumber cores.
//!
//! Each rank of a core has to run once in every round, so a round costs their switches, plus whatever
//! each does in its turn. All but the last to come do nothing but post and give way.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;
use std::time::{Duration, Instant};

use glass_btl::os;

use super::Round;

/// Time for a few ranks to take their turns on another core.
const LINGER: Duration = Duration::from_micros(12);
/// After so many yields a rank waits in the usual way, which keeps its messages moving.
const TURNS: usize = 3;

impl Round<'_> {
    /// Only the last to post need wake the sleepers. Thanks to the fence, that one finds nobody missing.
    #[inline]
    pub(super) fn may_be_last(&self) -> bool {
        fence(SeqCst);
        !self.is_keeping_another_waiting()
    }

    /// Giving the core away helps only if a missing rank is waiting for it. If all that share it have
    /// posted, a switch would only delay this rank's turn by a whole rotation.
    #[inline]
    pub(super) fn linger_in_a_crowd(&self) -> bool {
        for _ in 0..TURNS {
            if !self.is_keeping_another_waiting() {
                return self.all_have_posted() || self.watch_other_cores();
            }
            if !self.team.communicator().progress.give_way() {
                break;
            }
        }
        false
    }

    /// It reads only the notes of this core's ranks, so as to take no cache line from another.
    #[inline]
    fn is_keeping_another_waiting(&self) -> bool {
        let (core, me) = (os::current_core(), self.team.rank());
        let own = &self.desk_of(me).core;
        if own.load(Relaxed) != core {
            own.store(core, Relaxed);
        }
        let is_here = |rank| self.desk_of(rank).core.load(Relaxed) == core;
        (0..self.team.size()).any(|rank| rank != me && is_here(rank) && !self.has_posted(rank))
    }

    /// It does not stop at the first that is missing, so that all their lines cross side by side.
    #[inline]
    fn all_have_posted(&self) -> bool {
        let me = self.team.rank();
        (0..self.team.size()).fold(true, |all, rank| all & (rank == me || self.has_posted(rank)))
    }

    #[inline(never)]
    fn watch_other_cores(&self) -> bool {
        let start = Instant::now();
        while !(0..32).any(|_| self.all_have_posted()) {
            if start.elapsed() > LINGER {
                return false;
            }
        }
        true
    }
}
