//! The locks of a window whose ranks share memory. They lie in front of its parts, or its queues.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::{hint, slice};

use glass_os::{self as os, SharedRegion};

use crate::base::error::Result;
use crate::objects::communicator::Communicator;

/// After so many looks at a busy part, its user has probably lost its core.
const SPINS_BEFORE_YIELDING: u32 = 200;

/// The window's mapping, which begins with one [`Locks`] for each rank.
pub struct SharedSegment {
    region: SharedRegion,
    ranks: usize,
    /// How many of its bytes the program may touch though they are not reserved.
    pub promised: Cell<usize>,
}

/// What guards one part. All zeros is unlocked.
#[repr(C, align(128))]
pub struct Locks {
    /// `MPI_Win_lock` serves ranks in the order of their tickets, so none starves.
    tickets: AtomicU32,
    /// The ticket that may enter to share: all before it have left, or are sharing.
    next_shared: AtomicU32,
    /// The ticket that may enter alone: all before it have left.
    next_exclusive: AtomicU32,
    is_accumulating: AtomicBool,
}

impl SharedSegment {
    pub fn bytes(ranks: usize) -> usize {
        ranks * size_of::<Locks>()
    }

    /// `region` is new, and has at least [`SharedSegment::bytes`].
    pub fn at_start_of(region: SharedRegion, ranks: usize) -> SharedSegment {
        SharedSegment { region, ranks, promised: Cell::new(0) }
    }

    /// Takes the pages that were promised.
    pub fn keep_promise(&self) {
        if self.promised.take() > 0 {
            self.region.prefault();
        }
    }

    #[inline]
    pub fn locks(&self, rank: usize) -> &Locks {
        // SAFETY: the region is page-aligned and long enough, and holds only atomics there.
        let all = unsafe { slice::from_raw_parts(self.region.as_ptr().cast(), self.ranks) };
        &all[rank]
    }
}

impl Locks {
    /// Runs `work`, which must not wait, while no other rank accumulates into this part. One rule
    /// for every type, operator and length is what makes all accumulates atomic to each other.
    // ANCHOR: atomically
    #[inline]
    pub fn atomically<T>(&self, work: impl FnOnce() -> T) -> T {
        while self.is_accumulating.swap(true, Acquire) {
            self.wait_for_accumulate();
        }
        let outcome = work();
        self.is_accumulating.store(false, Release);
        outcome
    }
    // ANCHOR_END: atomically

    #[cold]
    fn wait_for_accumulate(&self) {
        let mut spins = 0..SPINS_BEFORE_YIELDING;
        while self.is_accumulating.load(Relaxed) {
            spins.next().map_or_else(os::yield_core, |_| hint::spin_loop());
        }
    }

    pub fn lock(&self, comm: &Communicator, is_exclusive: bool) -> Result {
        let ticket = self.tickets.fetch_add(1, SeqCst);
        let turn = if is_exclusive { &self.next_exclusive } else { &self.next_shared };
        let is_our_turn = || (turn.load(SeqCst) == ticket).then_some(());
        if is_our_turn().is_none() {
            comm.progress.wait_until(is_our_turn)?;
        }
        if !is_exclusive {
            self.next_shared.fetch_add(1, SeqCst);
            self.wake_waiters(comm);
        }
        Ok(())
    }

    pub fn unlock(&self, comm: &Communicator, is_exclusive: bool) {
        self.next_exclusive.fetch_add(1, SeqCst);
        if is_exclusive {
            self.next_shared.fetch_add(1, SeqCst);
        }
        self.wake_waiters(comm);
    }

    /// A ticket does not say whose it is, but waking a rank that is awake costs little.
    fn wake_waiters(&self, comm: &Communicator) {
        if self.tickets.load(SeqCst) != self.next_shared.load(SeqCst) {
            let me = comm.progress.runtime().modex.me();
            let others = comm.group.peers().filter(|&peer| peer != me);
            others.for_each(|peer| comm.progress.pml().wake(peer));
        }
    }
}
