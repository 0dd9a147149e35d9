//! Sleeping and waking. A store to memory wakes nobody, so a rank says that it is about to sleep,
//! looks once more, and sleeps on its doorbell. Whoever gives it something to do then rings.

use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, fence};
use std::time::Duration;

use super::{SmBtl, route};
use crate::{Error, Peer, Result, Sleep};

/// How long a writer sleeps if nobody will ring: for a lock, or when the list of waiters is full.
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// The doorbells of the writers that sleep until there is room in one of a mailbox's rings.
#[repr(C, align(128))]
pub(super) struct Waiters {
    pub any: AtomicBool,
    doorbells: [AtomicU64; 1000],
}

impl Waiters {
    /// False if the list is full. After this, the caller must look for room once more.
    fn add(&self, doorbell: u64) -> bool {
        let (before, after) = self.doorbells.split_at(doorbell as usize % self.doorbells.len());
        let is_listed = after.iter().chain(before).any(|place| {
            let before = place.compare_exchange(0, doorbell, SeqCst, SeqCst);
            before == Ok(0) || before == Err(doorbell)
        });
        // A swap, so that whoever clears the flag sees the places of all who set it, not only the last.
        self.any.swap(true, Release);
        fence(SeqCst);
        is_listed
    }
}

impl SmBtl {
    // ANCHOR: fall_asleep
    pub(super) fn fall_asleep(&mut self, sleep: &mut Sleep) {
        sleep.until_readable(self.doorbell.as_raw_fd());
        self.mailbox.header().asleep.store(true, Relaxed);
        fence(SeqCst);
        if self.has_mail() {
            sleep.cancel();
        }
        self.wake_for_room(sleep);
    }
    // ANCHOR_END: fall_asleep

    fn has_mail(&self) -> bool {
        self.mailbox.has_news()
            || !self.shared_ring.is_empty()
            || self.incoming.iter().any(|incoming| !incoming.reader.is_empty())
    }

    /// Has `sleep` end when a ring that refused a fragment has room.
    fn wake_for_room(&mut self, sleep: &mut Sleep) {
        let routes = self.routes.iter_mut().flatten();
        for outgoing in routes.filter_map(|it| it.outgoing.as_mut()).filter(|it| it.was_full) {
            if std::mem::take(&mut outgoing.was_locked)
                || !outgoing.mailbox.header().waiters.add(self.doorbell.name())
            {
                sleep.at_most(RETRY_AFTER);
            } else if outgoing.writer.look_for_room() {
                sleep.cancel();
                // If the fragment is still wanted and still does not fit, `send` will say so.
                outgoing.was_full = false;
            }
        }
    }

    pub(super) fn wake_up(&self) {
        self.mailbox.header().asleep.store(false, Relaxed);
        self.doorbell.silence();
    }

    /// Wakes a peer that has been seen asleep, unless someone else has meanwhile.
    #[cold]
    pub(super) fn ring_doorbell(&mut self, peer: Peer) -> Result<()> {
        let route = route(&mut self.routes, peer);
        let mailbox = &route.outgoing.as_ref().expect("its mailbox is mapped").mailbox;
        if mailbox.header().asleep.swap(false, Relaxed) {
            self.doorbell.ring(mailbox.address.doorbell).map_err(Error::system("wake a peer"))?;
        }
        Ok(())
    }

    /// Wakes every writer that waits for room in this rank's mailbox.
    #[cold]
    pub(super) fn wake_writers(&self) -> Result<()> {
        let waiters = &self.mailbox.header().waiters;
        waiters.any.swap(false, Acquire);
        for place in waiters.doorbells.iter().filter(|place| place.load(Relaxed) != 0) {
            self.doorbell.ring(place.swap(0, SeqCst)).map_err(Error::system("wake a peer"))?;
        }
        Ok(())
    }
}
