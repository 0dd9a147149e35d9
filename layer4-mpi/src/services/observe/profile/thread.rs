//! What the profile knows of one thread.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use glass_report::journal::Stamp;

use super::role::{Moves, Role};

/// So many sites of one polling loop are told apart.
const POLLING_SITES: usize = 8;

/// A thread's outermost call, or between calls its last one. Times are in nanoseconds.
pub struct Thread {
    /// Its number plus 1, or 0.
    number: Cell<u32>,
    pub(super) depth: Cell<u32>,
    pub(super) site: Cell<u32>,
    pub(super) role: Cell<Role>,
    pub(super) began: Cell<u64>,
    /// When it ended, if it was a poll that found nothing; or 0.
    pub(super) ended_in_vain: Cell<u64>,
    pub(super) bytes: Cell<u64>,
    /// The bits of the call that its fragments name as their cause, and when that began. It is the
    /// call itself, unless that is a collective which has waited for a later rank.
    pub(super) cause: Cell<(u64, u64)>,
    /// The thread's latest long time without beginning a call: the site before it, and until when
    /// later calls are still held to be late because of it.
    pub(super) delay: Cell<(u32, u64)>,
    /// Has it looked and found nothing? Whatever comes after that was not yet there.
    pub(super) was_idle: Cell<bool>,
    /// The context and the number of the collective that it entered last.
    pub(super) collective: Cell<(u64, u64)>,
    /// A rank that had no room for its fragments, and for how long.
    pub(super) held_up: Cell<(u32, u64)>,
    /// Since when it has polled in vain, or 0, and for how long at each site.
    pub(super) first_poll: Cell<u64>,
    polls: [Cell<(u32, u64)>; POLLING_SITES],
}

thread_local! {
    static OWN: Thread = const {
        Thread {
            number: Cell::new(0),
            depth: Cell::new(0),
            site: Cell::new(0),
            role: Cell::new(Role::NONE),
            began: Cell::new(0),
            ended_in_vain: Cell::new(0),
            bytes: Cell::new(0),
            cause: Cell::new((0, 0)),
            delay: Cell::new((0, 0)),
            was_idle: Cell::new(false),
            collective: Cell::new((0, 0)),
            held_up: Cell::new((0, 0)),
            first_poll: Cell::new(0),
            polls: [const { Cell::new((0, 0)) }; POLLING_SITES],
        }
    };
}

/// The thread that is in a call on the fast path, if one is. Finding a thread's own variables takes a
/// function call, and a message would need them five times.
static ON_THE_FAST_PATH: AtomicPtr<Thread> = AtomicPtr::new(ptr::null_mut());

impl Thread {
    /// The calling thread.
    #[inline(always)]
    pub fn own() -> &'static Thread {
        // SAFETY: it has no destructor, so it lasts as long as its thread, which the reference
        // cannot leave since the type is not `Sync`.
        unsafe { &*OWN.with(ptr::from_ref) }
    }

    /// The same, for code that runs inside the rank.
    #[inline(always)]
    pub(super) fn in_the_rank() -> &'static Thread {
        // SAFETY: while a call is on the fast path, only its thread is in the rank.
        unsafe { ON_THE_FAST_PATH.load(Relaxed).as_ref() }.unwrap_or_else(Thread::own)
    }

    /// Its call is on the fast path.
    #[inline(always)]
    pub fn take_the_fast_path(&self) {
        ON_THE_FAST_PATH.store(ptr::from_ref(self).cast_mut(), Relaxed);
    }

    /// Call it before that call has left the fast path.
    #[inline(always)]
    pub fn leave_the_fast_path() {
        ON_THE_FAST_PATH.store(ptr::null_mut(), Relaxed);
    }

    /// Threads count from 0, in the order of their first calls.
    #[inline(always)]
    pub fn number(&self) -> u32 {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        if self.number.get() == 0 {
            let earlier = THREADS.fetch_add(1, Relaxed);
            self.number.set(earlier + u32::from(earlier >= Stamp::PROGRESS_THREAD) + 1);
        }
        self.number.get() - 1
    }

    pub fn become_the_progress_thread(&self) {
        self.number.set(Stamp::PROGRESS_THREAD + 1);
    }

    /// Counts bytes that moved as this kind, if that is the call's own kind.
    #[inline(always)]
    pub(super) fn count(&self, moves: Moves, bytes: usize) {
        if self.role.get().moves == moves {
            self.bytes.set(self.bytes.get() + bytes as u64);
        }
    }

    /// In this call, or in the polls that it goes on with?
    pub(super) fn has_been_idle(&self) -> bool {
        self.was_idle.get() || (self.first_poll.get() != 0 && self.role.get().is_poll)
    }

    /// Keeps the time of the call that ends `now`, until it turns out whom it was polling for.
    #[inline(always)]
    pub(super) fn polled_in_vain(&self, now: u64) {
        let (site, began) = (self.site.get(), self.began.get());
        if self.first_poll.get() == 0 {
            self.first_poll.set(began);
        }
        self.ended_in_vain.set(now);
        self.held_up.take();
        let is_free_or_ours = |poll: &&Cell<(u32, u64)>| poll.get().0 == site || poll.get().1 == 0;
        if let Some(poll) = self.polls.iter().find(is_free_or_ours) {
            poll.set((site, poll.get().1 + now.saturating_sub(began)));
        }
    }

    /// Each site's time in vain since this was last called.
    pub(super) fn take_polls(&self) -> [(u32, u64); POLLING_SITES] {
        self.first_poll.set(0);
        self.polls.each_ref().map(Cell::take)
    }
}

/// The thread in the rank has sent, or has completed a receive of, so many of the program's bytes.
#[inline(always)]
pub fn count_bytes(bytes: usize) {
    Thread::in_the_rank().count(Moves::Messages, bytes);
}

/// It has looked for arrivals, and found none.
#[inline(always)]
pub fn note_idleness() {
    Thread::in_the_rank().was_idle.set(true);
}
