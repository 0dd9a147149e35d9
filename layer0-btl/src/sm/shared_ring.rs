//! The one ring in each mailbox that any peer may write, taking turns under a lock.
//!
//! A ring for every pair would take memory in proportion to the square of the ranks. So on a host with
//! many, a sender starts here, and gets a ring of its own only if it sends often and one is left.
//!
//! The reader takes no lock. A writer that stops while it holds the lock delays the other writers, but
//! no fragment that has been sent. If it has died, the next writer takes the lock over.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use glass_os::NamedDoorbell;
use zerocopy::transmute;

use super::bounce::Pool;
use super::ring::{Position, SLOTS};
use super::{Outgoing, SmBtl, damaged};
use crate::{Fragment, Inbox, ProcessName, Result, Runtime, Sent};

/// How often a writer gives its core away for the lock's holder, before it answers `Full`.
const TRIES: usize = 16;

/// What the writers of a shared ring have in common.
#[repr(C, align(128))]
pub(super) struct Turns {
    /// The name of the doorbell of the rank that holds the lock, or 0.
    holder: AtomicU64,
    /// The [`Position`] at which the last writer stopped.
    stopped: AtomicU64,
    /// Who wrote each slot. There are two laps of these, so the next is free even in a full ring.
    senders: [[AtomicU64; 2]; 2 * SLOTS as usize],
}

impl Turns {
    fn lock(&self, me: u64) -> bool {
        let take_from = |holder| self.holder.compare_exchange(holder, me, Acquire, Relaxed).is_ok();
        for _ in 0..TRIES {
            if take_from(0) {
                return true;
            }
            glass_os::yield_core();
        }
        let holder = self.holder.load(Relaxed);
        (holder == 0 || NamedDoorbell::is_gone(holder)) && take_from(holder)
    }

    fn sender_at(&self, position: Position) -> &[AtomicU64; 2] {
        &self.senders[position.slots as usize % self.senders.len()]
    }
}

impl Outgoing {
    #[inline(never)]
    // ANCHOR: shared
    pub(super) fn write_to_shared_ring(
        &mut self,
        fragment: &Fragment,
        Runtime { modex, .. }: &Runtime,
        doorbell: &NamedDoorbell,
    ) -> Sent {
        let (turns, me) = (&self.mailbox.header().turns, modex.name_of(modex.me()));
        self.was_locked = !turns.lock(doorbell.name());
        if self.was_locked {
            return Sent::Full;
        }
        self.writer.resume(transmute!(turns.stopped.load(Relaxed)));
        let [job, rank] = turns.sender_at(self.writer.position());
        job.store(me.job, Relaxed);
        rank.store(me.rank, Relaxed);
        let sent = self.writer.write(fragment, &mut Pool::default());
        turns.stopped.store(transmute!(self.writer.position()), Relaxed);
        turns.holder.store(0, Release);
        self.fragments_shared += usize::from(sent == Sent::Done);
        sent
    }
    // ANCHOR_END: shared
}

impl SmBtl {
    /// Delivers from the shared ring, for one turn or `to_the_end`. Was there anything?
    #[inline(never)]
    pub(super) fn read_shared_ring(
        &mut self,
        inbox: &mut dyn Inbox,
        to_the_end: bool,
    ) -> Result<bool> {
        let (header, modex) = (self.mailbox.header(), &self.runtime.modex);
        let (reader, mut moved) = (&mut self.shared_ring, false);
        // It ends, since writers get no more room before the release.
        while !reader.is_empty() {
            let [job, rank] = header.turns.sender_at(reader.position());
            let from = || {
                modex.peer_named(ProcessName { job: job.load(Relaxed), rank: rank.load(Relaxed) })
            };
            let deliver =
                |tag, header: &_, payload: &_| inbox.deliver(from(), tag, header, payload);
            moved |= reader.read(&mut Pool::default(), deliver).map_err(|_| damaged(from()))?;
            if !to_the_end && (reader.has_much_to_release() || inbox.is_satisfied()) {
                break;
            }
        }
        if reader.has_much_to_release() {
            reader.release();
            if self.mailbox.has_waiters() {
                self.wake_writers()?;
            }
        }
        Ok(moved)
    }
}
