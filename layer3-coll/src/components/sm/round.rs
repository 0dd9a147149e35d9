//! The protocol. A call is one or more *rounds*, which all ranks count alike.
//!
//! In each round every rank *posts* once: it writes its data, if it has any, and then its flag. It
//! reads another rank's data only after it has seen that rank's flag. Slots are used in rotation,
//! and one invariant says when a slot may be written again:
//!
//! > A rank that has posted in round `r` has finished reading every earlier round.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use glass_btl::Event;

use super::label::Label;
use super::nap::NAPS;
use super::segment::{FLAG_SLOTS, Segment};
use crate::Team;

/// One round, as one rank takes part in it.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub segment: &'a Segment,
    pub team: &'a Team<'a>,
    pub number: u64,
    pub label: Label,
}

/// A barrier is one round with no data.
// ANCHOR: barrier
pub async fn barrier(team: &Team<'_>, segment: &Segment) {
    let round = Round::next(team, segment, Label::BARRIER);
    round.wait_for_free_slot(FLAG_SLOTS).await;
    round.meet().await;
}
// ANCHOR_END: barrier

impl<'a> Round<'a> {
    #[inline]
    pub fn next(team: &'a Team<'a>, segment: &'a Segment, label: Label) -> Round<'a> {
        segment.latest_round.update(|latest| latest + 1);
        Round { segment, team, number: segment.latest_round.get(), label }
    }

    // ANCHOR: meet
    /// Posts, and waits until all have. Are they all making the same call?
    #[inline]
    pub async fn meet(&self) -> bool {
        self.post();
        self.hear_from_all().await
    }

    /// Lets the others read what this rank has written for this round.
    #[inline]
    pub fn post(&self) {
        let slot = self.segment.flag_slot(self.team.rank(), self.number);
        slot.label.store(self.label.as_posted_by(self.team), Relaxed);
        // The flag goes last, so whoever sees it also sees the label and the data.
        slot.round.store(self.number, SeqCst);
        self.wake_waiters();
        self.segment.backoff.prefetch_next_slot(self);
    }

    /// Waits until all others have posted. Are they all making this call?
    #[inline]
    pub async fn hear_from_all(&self) -> bool {
        self.segment.backoff.before_hearing_all(self);
        let mut all_agree = !self.team.has_failed();
        for rank in self.others_backwards() {
            all_agree &= self.hear_from(rank).await;
        }
        self.segment.posted_by_all.set(self.number);
        all_agree
    }

    /// Waits until `rank` has posted. If it is not making this call, this rank's call fails.
    #[inline]
    pub async fn hear_from(&self, rank: usize) -> bool {
        if !self.has_posted(rank, self.number) {
            self.wait_for(rank, self.number).await;
        }
        let theirs = Label(self.segment.flag_slot(rank, self.number).label.load(Relaxed));
        if theirs != self.label {
            self.fail_because_of(rank, theirs);
        }
        theirs == self.label
    }
    // ANCHOR_END: meet

    /// Waits until nobody can still be reading the slot that this rank is about to write, which is
    /// one of `slots`. After a [`Round::meet`] that is known already.
    // ANCHOR: free_slot
    #[inline]
    pub async fn wait_for_free_slot(&self, slots: u64) {
        // The slot was last used `slots` rounds ago, so a post in any later round frees it.
        if self.segment.posted_by_all.get() + slots <= self.number {
            // Asking for a recent round frees half of the slots at one look.
            let recent = self.number - slots / 2;
            for rank in self.others_backwards() {
                if !self.has_posted(rank, recent) {
                    self.wait_for(rank, recent).await;
                }
            }
            self.segment.posted_by_all.set(recent);
        }
    }
    // ANCHOR_END: free_slot

    #[inline]
    pub fn has_posted(&self, rank: usize, round: u64) -> bool {
        self.segment.flag_slot(rank, round).round.load(SeqCst) >= round
    }

    /// Sleepers are woken going forwards round the ring, and so tend to post in that order. A rank
    /// that looks the other way sleeps once, for the last of them, and not once for each.
    #[inline]
    fn others_backwards(&self) -> impl Iterator<Item = usize> {
        (1..self.team.size()).map(|steps| self.team.behind(steps))
    }

    // ANCHOR: wait
    /// Looks at the flag, and then waits in the progress loop, which moves messages and may sleep.
    #[inline]
    async fn wait_for(&self, rank: usize, round: u64) {
        let communicator = self.team.communicator();
        if !self.segment.backoff.watch(self, rank, round) {
            let waits_for = &self.segment.area(self.team.rank()).waits_for;
            waits_for.store(rank as u32 + 1, SeqCst);
            communicator.progress.until_shared(|| self.has_posted(rank, round)).await;
            waits_for.store(0, Relaxed);
        }
        let event = || Event::Waited { on: communicator.members.peer(rank) };
        communicator.progress.runtime().events.emit(event);
    }

    /// A store wakes nobody. `SeqCst` keeps each side's store ahead of its load, so either this
    /// rank sees that another waits for it, or the other sees the post before it sleeps.
    #[inline]
    fn wake_waiters(&self) {
        let (communicator, mut any_naps) = (self.team.communicator(), false);
        for rank in self.team.others() {
            let waits_for = self.segment.area(rank).waits_for.load(SeqCst);
            if waits_for == self.team.rank() as u32 + 1 {
                communicator.progress.pml().wake(communicator.members.peer(rank));
            }
            any_naps |= waits_for >= NAPS;
        }
        if any_naps {
            self.end_naps();
        }
    }
    // ANCHOR_END: wait
}
