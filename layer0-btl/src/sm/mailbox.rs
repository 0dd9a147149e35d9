//! A rank's one shared region, where its peers put what they send to it.
//!
//! ```text
//!   | header | shared ring | ring from one peer | ring from another | ...
//! ```
//!
//! A sender needs no help from the receiver, which may be computing: it maps the mailbox itself.
#![allow(unsafe_code)]

use std::rc::Rc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};

use glass_os::{RegionKey, SharedRegion};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::shared_ring::Turns;
use super::sleep::Waiters;

/// What a rank publishes, so that peers can find its mailbox.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Address {
    pub key: RegionKey,
    pub doorbell: u64,
    /// Only ranks that agree on this can map each other's mailboxes.
    pub sharing_domain: u64,
    /// Where the process id in `key` is valid, or 0 if that is unknown.
    pub pid_namespace: u64,
    pub shared_arena_len: u64,
}

#[repr(C)]
pub(super) struct Header {
    /// Set while the owner sleeps, or is about to.
    pub asleep: AtomicBool,
    /// Set by a peer of another job as it ends.
    pub peer_has_ended: AtomicBool,
    /// How many peers have a ring of their own here.
    pub rings: AtomicU32,
    pub bytes_taken: AtomicU64,
    /// The head of a list of the rings that the owner has not seen yet, or 0.
    pub newest_ring: AtomicU64,
    pub turns: Turns,
    pub waiters: Waiters,
}

/// A mapping of the header and the shared ring of a mailbox: this rank's, or a peer's.
pub(super) struct Mailbox {
    /// It starts with a [`Header`].
    pub region: Rc<SharedRegion>,
    pub address: Address,
}

impl Mailbox {
    #[inline]
    pub fn header(&self) -> &Header {
        // SAFETY: the region starts with a `Header`, which is all atomics and is valid as zeros.
        unsafe { &*self.region.as_ptr().cast() }
    }

    /// Has a peer added a ring, or ended?
    #[inline]
    pub fn has_news(&self) -> bool {
        self.header().newest_ring.load(Relaxed) != 0 || self.header().peer_has_ended.load(Relaxed)
    }

    /// Does a writer sleep until there is room? Ask after a release. The writer's fence is in `sleep.rs`.
    #[inline]
    pub fn has_waiters(&self) -> bool {
        fence(SeqCst);
        self.header().waiters.any.load(Relaxed)
    }

    /// Ask after a store that the owner may be waiting for. The fence here and the one in
    /// `fall_asleep` ensure that either we see its flag or it sees our store.
    // ANCHOR: wake
    #[inline]
    pub fn is_asleep(&self) -> bool {
        fence(SeqCst);
        self.header().asleep.load(Relaxed)
    }
    // ANCHOR_END: wake
}
