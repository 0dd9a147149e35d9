//! Ending a collective whose ranks have chosen different algorithms. It needs no launcher of ours.
//!
//! This file says when to look: as a rank falls asleep, polls, or begins a collective call.

mod look;

use std::rc::Rc;
use std::time::{Duration, Instant};

use glass_btl::Sleep;
use glass_coll::Inquiry;
use glass_pml::Stall;

use self::look::Watcher;
use crate::base::error::Result;
use crate::objects::rank::Rank;

/// Looking for a stray message copies the queues, so a rank does it only when nothing has moved for
/// this long.
const QUIET_FOR: Duration = Duration::from_millis(200);

pub fn watch(rank: &Rc<Rank>) -> Result {
    let watcher = Rc::new(Watcher::new(rank)?);
    let (on_polls, on_calls) = (watcher.clone(), Rc::downgrade(&watcher));
    rank.progress.watch_polls(move || on_polls.look_if_due());
    Inquiry::watch_calls(&rank.coll, move || {
        on_calls.upgrade().iter().for_each(|it| it.look_if_due())
    });
    rank.progress.watch_stalls(move |stall, sleep| watcher.before_sleep(stall, sleep));
    Ok(())
}

impl Watcher {
    fn look_if_due(&self) {
        if self.next_look.get() <= Instant::now() {
            self.look();
        }
    }

    fn before_sleep(&self, stall: Stall, sleep: &mut Sleep) {
        match QUIET_FOR.checked_sub(stall.since.elapsed()) {
            Some(left) => sleep.look_again_after(left),
            None => self.look_for_a_stray_once(stall),
        }
        let has_just_looked = self.looked_in.take() == Some(stall.since);
        match self.next_look.get().checked_duration_since(Instant::now()) {
            Some(_) if has_just_looked && !self.has_plans() => {}
            Some(left) => sleep.look_again_after(left),
            None => {
                self.look();
                self.looked_in.set(Some(stall.since));
                // It has used the PML, so the transports may have other things to wait for.
                sleep.cancel();
            }
        }
    }
}
