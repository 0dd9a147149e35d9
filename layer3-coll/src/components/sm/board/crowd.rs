//! Meeting when ranks outnumber cores.
//!
//! Each rank of a core has to run once in every round, so a round costs their switches, plus whatever
//! each does in its turn. So it does little but post and give way.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;
use std::time::{Duration, Instant};

use glass_os as os;

use super::super::memory::Desk;
use super::Round;

/// Time for a few ranks to take their turns on another core.
const LINGER: Duration = Duration::from_micros(12);
/// Their turns are longer if they have data to copy.
const BYTES_PER_NANOSECOND: u64 = 8;
/// After so many yields a rank waits in the usual way, which keeps its messages moving.
const TURNS: usize = 3;

impl Round<'_> {
    /// For a rank that has just posted. Only those that have given up lingering can be asleep.
    /// Thanks to the two fences, either it sees their flags or they see its note.
    #[inline]
    pub(super) fn wake_dozers(&self) {
        fence(SeqCst);
        let dozers = self.desks().filter(|(_, desk)| desk.is_dozing.load(Relaxed) != 0);
        dozers.for_each(|(rank, _)| self.wake(rank));
    }

    /// Says whether this rank waits in the usual way, which may end in sleep.
    pub(super) fn doze(&self, is_dozing: bool) {
        if self.board.is_crowded {
            self.desk_of(self.team.rank()).is_dozing.store(is_dozing.into(), Relaxed);
            fence(SeqCst);
        }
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
        let (core, own) = (os::current_core(), &self.desk_of(self.team.rank()).core);
        if own.load(Relaxed) != core {
            own.store(core, Relaxed);
        }
        self.desks().any(|(_, desk)| desk.core.load(Relaxed) == core && !self.is_posted_on(desk))
    }

    /// It does not stop at the first that is missing, so that all their lines cross side by side.
    #[inline]
    fn all_have_posted(&self) -> bool {
        self.desks().fold(true, |all, (_, desk)| all & self.is_posted_on(desk))
    }

    /// The other ranks, with their desks.
    #[inline]
    pub(super) fn desks(&self) -> impl Iterator<Item = (usize, &Desk)> {
        let me = self.team.rank();
        self.board.desks.desks().iter().enumerate().filter(move |&(rank, _)| rank != me)
    }

    #[inline(never)]
    fn watch_other_cores(&self) -> bool {
        let copying = Duration::from_nanos(self.longest as u64 / BYTES_PER_NANOSECOND);
        let deadline = Instant::now() + LINGER + copying;
        while !(0..32).any(|_| self.all_have_posted()) {
            if Instant::now() > deadline {
                return false;
            }
        }
        true
    }
}
