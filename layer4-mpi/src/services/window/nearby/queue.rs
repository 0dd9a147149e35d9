//! What the ranks of a window on one host share, besides its locks.
//!
//! ```text
//! a rank's area:  Header | a Queue from each origin | this rank's slots, each with room for a batch
//! ```
#![allow(unsafe_code)]

use std::rc::Rc;
use std::slice;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};

use glass_pml::Buffer;
use zerocopy::IntoBytes;

use crate::services::window::batch::Cursor;
use crate::services::window::segment::SharedSegment;

pub const SLOTS: usize = 32;
pub const SLOT_LEN: usize = 16 << 10;
/// So many of an origin's slots may wait for one target.
pub const DEPTH: usize = 16;
/// A slot begins with the start and the end of the orders that are yet to be obeyed.
type Bounds = [u32; 2];
pub const FIRST_ORDER: usize = size_of::<Bounds>();

#[repr(C, align(128))]
pub struct Header {
    /// How many origins have ever offered this rank a batch.
    pub origins: AtomicUsize,
    /// The rank is polling its queues, or a message to make it do so is on its way.
    pub is_told: AtomicBool,
    /// Counts each attach and detach twice, so it is odd during one.
    pub version: AtomicU64,
    /// The address and length of this rank's own list of what is attached.
    pub regions: [AtomicUsize; 2],
}

/// The batches of one origin for one target. Either may obey them, but one at a time and in order,
/// so an origin's accumulates never pass each other.
#[repr(C, align(128))]
pub struct Queue {
    pub offered: AtomicU64,
    /// Twice the number of batches that are done, and one more while the next is being obeyed.
    turn: AtomicU64,
    slots: [AtomicU8; DEPTH],
    /// The origin sets this when it tires of waiting, and the target clears it when it next looks.
    pub is_ignored: AtomicBool,
    /// The target has refused an order.
    pub has_failed: AtomicBool,
}

impl Queue {
    /// For the origin, which has fewer than [`DEPTH`] batches here. Is this its first?
    pub fn offer(&self, slot: u8) -> bool {
        let number = self.offered.load(Relaxed);
        self.slots[number as usize % DEPTH].store(slot, Relaxed);
        self.offered.store(number + 1, Release);
        number == 0
    }

    /// How many batches are done. Their results may be read.
    #[inline]
    pub fn done(&self) -> u64 {
        self.turn.load(Acquire) / 2
    }

    /// Has `obey` do the next batch, if there is one and the other rank is not at it. Did it finish?
    // ANCHOR: take_turn
    #[inline]
    pub fn take_turn(&self, obey: impl FnOnce(u8) -> bool) -> bool {
        let turn = self.turn.load(Relaxed);
        let is_waiting = turn.is_multiple_of(2) && turn / 2 < self.offered.load(Acquire);
        if !is_waiting || self.turn.compare_exchange(turn, turn + 1, Acquire, Relaxed).is_err() {
            return false;
        }
        let is_done = obey(self.slots[(turn / 2) as usize % DEPTH].load(Relaxed));
        self.turn.store(if is_done { turn + 2 } else { turn }, Release);
        is_done
    }
    // ANCHOR_END: take_turn
}

/// Every rank's area, and the mapping that holds them.
#[derive(Clone)]
pub struct Areas {
    starts: Vec<*mut u8>,
    pub segment: Rc<SharedSegment>,
}

impl Areas {
    pub fn bytes_each(ranks: usize) -> usize {
        Areas::first_slot(ranks) + SLOTS * SLOT_LEN
    }

    fn first_slot(ranks: usize) -> usize {
        size_of::<Header>() + ranks * size_of::<Queue>()
    }

    /// Each of `starts` is a page of `segment` that is followed by [`Areas::bytes_each`] zeros.
    pub fn new(starts: Vec<*mut u8>, segment: Rc<SharedSegment>) -> Areas {
        Areas { starts, segment }
    }

    /// Makes `rank`'s header and queues as new. Only that rank calls it.
    pub fn clear(&self, rank: usize) {
        // SAFETY: they are atomics, for which zeros are valid, and no other rank uses them now.
        unsafe { self.starts[rank].write_bytes(0, Areas::first_slot(self.starts.len())) };
    }

    #[inline]
    pub fn header(&self, rank: usize) -> &Header {
        // SAFETY: the area is aligned and long enough, and holds only atomics there.
        unsafe { &*self.starts[rank].cast() }
    }

    /// The queues that lead to `target`, by origin.
    #[inline]
    pub fn queues(&self, target: usize) -> &[Queue] {
        let first = self.starts[target].wrapping_add(size_of::<Header>());
        // SAFETY: as for the header.
        unsafe { slice::from_raw_parts(first.cast(), self.starts.len()) }
    }

    /// A slot is its origin's until it is offered, and then belongs to whoever has the turn.
    #[inline]
    pub fn slot(&self, origin: usize, slot: u8) -> Buffer {
        let at = Areas::first_slot(self.starts.len()) + slot as usize % SLOTS * SLOT_LEN;
        // SAFETY: it is within the area. No buffer is kept beyond the window.
        unsafe { Buffer::from_raw_bytes(self.starts[origin].add(at), SLOT_LEN) }
    }
}

/// The orders in `slot` that are yet to be obeyed.
#[inline]
pub fn orders_in(slot: &Buffer) -> Cursor {
    let mut bounds = Bounds::default();
    slot.pack(0, bounds.as_mut_bytes());
    Cursor { bytes: slot.slice(0..bounds[1] as usize), used: bounds[0] as usize }
}

#[inline]
pub fn set_orders(slot: &Buffer, start: usize, end: usize) {
    slot.unpack(0, [start as u32, end as u32].as_bytes());
}
