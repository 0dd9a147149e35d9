//! When to look at the provider, and how to sleep without missing it.

use std::time::Duration;

use glass_btl::{Result, Sleep};
use glass_os::Instant;

use super::{OfiMtl, lifeline};

/// Looking for unmatched messages costs as much as a poll, so it is done only once in so many.
const POLLS_PER_SWEEP: u32 = 64;
/// So many calls in a row may return finished requests without polling.
const MOST_SKIPPED_POLLS: u32 = 16;
const SHORTEST_NAP: Duration = Duration::from_micros(50);
/// For a provider that cannot wake us, or has refused a send and will not say when it has room.
const LONGEST_NAP: Duration = Duration::from_millis(10);
/// For one that can. It may still have timers, and the manual of `cxi` warns of a missed wake-up.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

pub struct Pace {
    polls_until_sweep: u32,
    skipped_polls: u32,
    /// Since when the rank has been sleeping on and off, with nothing moving.
    idle_since: Option<Instant>,
}

impl Pace {
    pub fn new() -> Pace {
        Pace { polls_until_sweep: POLLS_PER_SWEEP, skipped_polls: 0, idle_since: None }
    }

    /// A poll may cost a system call, and what `has_completed` may be all that the caller waits for.
    pub fn may_skip_poll(&mut self, has_completed: bool) -> bool {
        let may = has_completed && self.skipped_polls < MOST_SKIPPED_POLLS;
        self.skipped_polls = if may { self.skipped_polls + 1 } else { 0 };
        may
    }
}

impl OfiMtl {
    /// One poll, and now and then a look for unmatched messages. Did anything move?
    pub(super) fn step(&mut self) -> Result<bool> {
        let mut moved = self.poll()?;
        self.pace.polls_until_sweep -= 1;
        if self.pace.polls_until_sweep == 0 {
            moved |= self.sweep()?;
        } else if !moved && self.misses_a_message() {
            moved = self.fetch_several()?;
        }
        if moved {
            self.pace.idle_since = None;
        }
        Ok(moved)
    }

    fn sweep(&mut self) -> Result<bool> {
        self.pace.polls_until_sweep = POLLS_PER_SWEEP;
        let moved = self.fetch_several()?;
        if !moved {
            self.check_on_peers()?;
        }
        Ok(moved)
    }

    /// It returns even if a peer never stops sending.
    fn fetch_several(&mut self) -> Result<bool> {
        let mut moved = false;
        for _ in 0..POLLS_PER_SWEEP {
            let was_there = self.fetch(self.tags.any_message())?;
            moved |= self.poll()? | was_there;
            if !was_there {
                break;
            }
        }
        Ok(moved)
    }

    // ANCHOR: sleep
    pub(super) fn prepare_sleep(&mut self, sleep: &mut Sleep) -> Result<()> {
        let has_work = self.sweep()? || !self.completed.is_empty();
        let is_armed = !has_work && self.endpoint.arm(sleep);
        // A provider refuses to be armed if something has come since the last poll.
        if has_work || !is_armed && self.poll()? {
            self.pace.idle_since = None;
            sleep.cancel();
            return Ok(());
        }
        let longest =
            if is_armed && self.links.busy.is_empty() { LONGEST_SLEEP } else { LONGEST_NAP };
        let idle = self.pace.idle_since.get_or_insert_with(Instant::now).elapsed();
        sleep.look_again_after((idle / 4).clamp(SHORTEST_NAP, longest));
        self.lifeline.bml.arm(sleep).map_err(lifeline::explain)
    }
    // ANCHOR_END: sleep
}
