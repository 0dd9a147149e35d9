//! Ending a collective whose ranks have chosen different algorithms. It needs no launcher of ours.
//!
//! This file says when to look: as a rank falls asleep, polls, or begins a collective call.

mod look;

use std::rc::Rc;
use std::time::{Duration, Instant};

use glass_btl::Sleep;
use glass_coll::Inquiry;
use glass_pml::{Pattern, Stall};

use self::look::{BETWEEN_LOOKS, Watcher};
use crate::base::error::Result;
use crate::objects::rank::Rank;

/// Looking for a stray message copies the queues, so a rank does it only when nothing has moved for
/// this long.
const QUIET_FOR: Duration = Duration::from_millis(500);

pub fn watch(rank: &Rc<Rank>) -> Result {
    let watcher = Rc::new(Watcher::new(rank)?);
    let (on_polls, on_calls) = (watcher.clone(), Rc::downgrade(&watcher));
    rank.progress.watch_polls(move || on_polls.look_if_due(true));
    Inquiry::watch_calls(&rank.coll, move || {
        on_calls.upgrade().iter().for_each(|it| it.look_if_due(false))
    });
    rank.progress.watch_stalls(move |stall, sleep| watcher.before_sleep(stall, sleep));
    Ok(())
}

impl Watcher {
    /// A rank that cannot be stuck itself looks only if another has asked it something.
    fn look_if_due(&self, may_be_stuck: bool) {
        let (now, any) =
            (Instant::now(), Pattern { context: self.context, source: None, tag: None });
        let has_mail = |rank: Rc<Rank>| rank.progress.pml().probe(any).is_some();
        if self.next_look.get() <= now {
            self.next_look.set(now + BETWEEN_LOOKS);
            if may_be_stuck || !self.is_idle.get() || self.rank.upgrade().is_some_and(has_mail) {
                self.look();
            }
        }
    }

    fn before_sleep(&self, stall: Stall, sleep: &mut Sleep) {
        let until_quiet = QUIET_FOR.checked_sub(stall.since.elapsed());
        match until_quiet {
            Some(left) => sleep.look_again_after(left),
            None => self.look_for_a_stray_once(stall),
        }
        let has_just_looked = self.looked_in.take() == Some(stall.since);
        match self.next_look.get().checked_duration_since(Instant::now()) {
            Some(_) if has_just_looked && !self.has_plans() => {}
            Some(left) => sleep.look_again_after(left),
            None => {
                self.look_if_due(until_quiet.is_none());
                self.looked_in.set(until_quiet.is_none().then_some(stall.since));
                // It has used the PML, so the transports may have other things to wait for.
                sleep.cancel();
            }
        }
    }
}
