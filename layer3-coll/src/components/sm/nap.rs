//! Waiting beside another program that keeps the cores busy.
//!
//! A yield would give that program a whole time slice, and a sleep in the progress loop takes several
//! system calls for each rank. A *nap* is a short sleep on one word of the segment, the bell, which
//! the last rank to post rings once for all. The protocol is correct without naps.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use glass_os as os;

use super::round::Round;

/// In `waits_for`, beside the awaited rank. Alone, it says that the rank awaits all.
pub const NAPS: u32 = 1 << 31;
/// A rank moves no messages while it naps, so after this it goes on to the progress loop.
const LONGEST_NAP: Duration = Duration::from_millis(1);
/// The bell may ring for others. After so many rings the rank goes on too.
const MOST_NAPS: usize = 4;

impl Round<'_> {
    /// Naps until `is_over`, which waits for `rank` or else for all. Is it over?
    #[inline(never)]
    pub fn nap(&self, rank: Option<usize>, is_over: impl Fn() -> bool) -> bool {
        let (bell, waits_for) =
            (self.segment.bell(), &self.segment.area(self.team.rank()).waits_for);
        waits_for.store(NAPS | rank.map_or(0, |rank| rank as u32 + 1), SeqCst);
        for _ in 0..MOST_NAPS {
            let rings = bell.load(SeqCst);
            if is_over() || !os::sleep_on(bell, rings, LONGEST_NAP) {
                break;
            }
        }
        waits_for.store(0, Relaxed);
        is_over()
    }

    pub fn have_all_posted(&self) -> bool {
        self.team.others().all(|rank| self.has_posted(rank, self.number))
    }

    /// After a post: rings if it ends anyone's nap.
    #[cold]
    pub fn end_naps(&self) {
        let anyone = |awaits| {
            let waits_for = |rank| self.segment.area(rank).waits_for.load(SeqCst);
            self.team.others().any(|rank| waits_for(rank) == NAPS | awaits)
        };
        if anyone(self.team.rank() as u32 + 1) || anyone(0) && self.have_all_posted() {
            self.segment.bell().fetch_add(1, SeqCst);
            os::wake_all(self.segment.bell());
        }
    }
}
