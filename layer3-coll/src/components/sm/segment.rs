//! The layout of the memory that a communicator's ranks share.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::ptr;
use std::sync::atomic::{AtomicU32, AtomicU64};

use glass_pml::Buffer;

use super::backoff::Backoff;
use super::data::DataSlots;

/// How many flag slots a rank has, and so how many rounds it may be ahead of the slowest.
pub const FLAG_SLOTS: u64 = 16;
/// The most data that fits in a flag slot.
pub const INLINE_BYTES: usize = 624;

// ANCHOR: area
/// One rank's part of the segment. Only that rank writes to it, but for the bell.
#[repr(C)]
pub struct Area {
    /// One more than the rank whose post it awaits and may be asleep for, or 0.
    pub waits_for: AtomicU32,
    /// The core on which it last had to wait.
    pub core: AtomicU32,
    /// Only rank 0's is used, and any rank may ring it: see `nap.rs`.
    bell: AtomicU32,
    pub flag_slots: [FlagSlot; FLAG_SLOTS as usize],
}

/// What one rank says in one round. Short data shares the flag's cache line.
/// Some processors fetch lines in pairs, so slots are aligned to two lines.
#[repr(C, align(128))]
pub struct FlagSlot {
    /// The flag, written last: once it shows a round's number, the rest is ready.
    pub round: AtomicU64,
    /// Which call the writer is in, and on how many bytes.
    pub label: AtomicU64,
    inline_data: UnsafeCell<[u8; INLINE_BYTES]>,
}
// ANCHOR_END: area

/// One rank's view of the shared segment.
pub struct Segment {
    /// Every slice of this buffer keeps the memory mapped.
    memory: Buffer,
    /// The same memory, as an area for each rank.
    areas: *const [Area],
    /// For data that is too long for a flag slot. They are mapped when a call first needs them.
    pub data_slots: OnceCell<(DataSlots, Buffer)>,
    pub backoff: Backoff,
    /// The round that this rank began last. The first is 1.
    pub latest_round: Cell<u64>,
    /// The latest round that this rank has seen every other rank post.
    pub posted_by_all: Cell<u64>,
}

impl Segment {
    pub fn new(memory: Buffer, backoff: Backoff) -> Segment {
        let start = memory.contiguous().expect("a mapping has no gaps").cast::<Area>();
        assert!(start.is_aligned());
        let areas = ptr::slice_from_raw_parts(start, memory.len() / size_of::<Area>());
        let (data_slots, latest_round, posted_by_all) = Default::default();
        Segment { memory, areas, data_slots, backoff, latest_round, posted_by_all }
    }

    #[inline]
    pub fn area(&self, rank: usize) -> &Area {
        // SAFETY: `memory` holds these areas, and keeps them mapped while `self` lives. An area is
        // only atomics and cells, so any bytes are a valid one and other processes may write to it.
        let areas = unsafe { &*self.areas };
        &areas[rank]
    }

    pub fn bell(&self) -> &AtomicU32 {
        &self.area(0).bell
    }

    /// The flag slot that `rank` uses in `round`.
    #[inline]
    pub fn flag_slot(&self, rank: usize, round: u64) -> &FlagSlot {
        &self.area(rank).flag_slots[(round % FLAG_SLOTS) as usize]
    }

    /// The first `len` bytes of data in that slot.
    #[inline]
    pub fn inline_data(&self, rank: usize, round: u64, len: usize) -> Buffer {
        assert!(len <= INLINE_BYTES);
        let start = self.flag_slot(rank, round).inline_data.get().addr() - self.areas.addr();
        self.memory.slice(start..start + len)
    }
}
