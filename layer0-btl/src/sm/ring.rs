//! A queue in shared memory, with one writer and one reader and no lock.
//!
//! ```text
//!   slots   [label|header|payload] [label|header] [      ] ...    one cache line each
//!   arena                           [ payload ............ ]      for payloads that do not fit
//! ```
//!
//! The writer fills a slot and stores its label last; the reader watches the next slot's label. So a
//! short message moves exactly one cache line between cores. Neither side says where in the arena a
//! payload lies, since both can work it out.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::slice;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Address;
use crate::os::{self, Copier, SharedRegion};
use crate::{Fragment, MAX_HEADER, Payload, ProcessName};

const SLOTS: u64 = 256;
const CACHE_LINE: u64 = 64;

// ANCHOR: slot
#[repr(C, align(64))]
struct Slot {
    label: AtomicU64,
    /// The header, and then the payload if it fits.
    bytes: UnsafeCell<[u8; MAX_HEADER]>,
}

#[derive(Clone, Copy, zerocopy::FromBytes, zerocopy::IntoBytes)]
#[repr(C)]
struct Label {
    /// Differs from lap to lap, so that an old fragment never passes for a new one.
    stamp: u16,
    tag: u8,
    header_len: u8,
    payload_len: u32,
}
// ANCHOR_END: slot

/// Who writes this ring, and the ring that was announced before it. Written once.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Introduction {
    pub writer: ProcessName,
    pub address: Address,
    pub previous: u64,
}

/// Two lines, because processors fetch neighbouring lines in pairs.
#[repr(C, align(128))]
struct Released {
    slots: AtomicU64,
    arena: AtomicU64,
}

/// The start of a ring's region. The arena follows.
#[repr(C, align(4096))]
struct Layout {
    introduction: UnsafeCell<Introduction>,
    released: Released,
    slots: [Slot; SLOTS as usize],
}

/// How far a side has come. The counts only grow.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Position {
    slots: u64,
    arena: u64,
}

pub(super) struct Ring {
    region: SharedRegion,
    /// A power of two.
    arena_len: u64,
}

impl Ring {
    pub fn region_len(arena_len: usize) -> usize {
        size_of::<Layout>() + arena_len
    }

    /// The largest payload for an arena. It leaves room for several, and for skipping the end.
    pub fn max_payload(arena_len: usize) -> usize {
        arena_len / 4
    }

    /// # Safety
    /// `region` is [`Ring::region_len`] long, and is used by one writer and one reader only.
    pub unsafe fn new(region: SharedRegion, arena_len: usize) -> Ring {
        assert!(arena_len.is_power_of_two());
        Ring { region, arena_len: arena_len as u64 }
    }

    /// For the writer, before it announces the ring.
    pub fn introduce(&mut self, introduction: Introduction) {
        // SAFETY: the reader does not know of the ring yet.
        unsafe { self.layout().introduction.get().write(introduction) }
    }

    /// For the reader, once the ring has been announced.
    pub fn introduction(&self) -> Introduction {
        // SAFETY: the writer never changes it after the announcement, and any bytes are valid.
        unsafe { self.layout().introduction.get().read() }
    }

    #[inline]
    fn layout(&self) -> &Layout {
        // SAFETY: the region is large enough and page-aligned, zeros are a valid `Layout`, and all
        // that the other side changes is inside atomics or cells.
        unsafe { &*self.region.as_ptr().cast() }
    }

    #[inline]
    fn slot(&self, at: Position) -> &Slot {
        &self.layout().slots[(at.slots % SLOTS) as usize]
    }

    /// Where the payload of the fragment `at` a position lies, and the position after it.
    #[inline]
    fn place(&self, at: Position, header_len: usize, payload_len: usize) -> (*mut u8, Position) {
        let next = Position { slots: at.slots + 1, ..at };
        if header_len + payload_len <= MAX_HEADER {
            return (self.slot(at).bytes.get().cast::<u8>().wrapping_add(header_len), next);
        }
        let len = (payload_len as u64).next_multiple_of(CACHE_LINE);
        let offset = at.arena & (self.arena_len - 1);
        // A payload never wraps: if the end of the arena is too short, it is skipped.
        let (offset, skipped) =
            if offset + len <= self.arena_len { (offset, 0) } else { (0, self.arena_len - offset) };
        let start = self.region.as_ptr().wrapping_add(size_of::<Layout>() + offset as usize);
        (start, Position { arena: at.arena + skipped + len, ..next })
    }
}

#[inline]
fn stamp(at: Position) -> u16 {
    (at.slots / SLOTS + 1) as u16
}

pub(super) struct Writer {
    ring: Ring,
    next: Position,
    /// What the reader had released when we last looked. We look only when the ring seems full.
    released: Position,
    copier: Copier,
}

/// Slots this far ahead are claimed early. The reader is not watching them yet.
const CLAIM_AHEAD: u64 = 3;

impl Writer {
    pub fn new(ring: Ring) -> Writer {
        let (next, released, copier) = Default::default();
        Writer { ring, next, released, copier }
    }

    /// Publishes the fragment, unless the ring is full.
    // ANCHOR: write
    #[inline]
    pub fn write(
        &mut self,
        Fragment { tag, header, payload }: Fragment,
        staging: &mut Vec<u8>,
    ) -> bool {
        assert!(
            header.len() <= MAX_HEADER
                && payload.len() <= Ring::max_payload(self.ring.arena_len as usize)
        );
        let (destination, after) = self.ring.place(self.next, header.len(), payload.len());
        let fits = self.has_room(after) || (self.look_for_room() && self.has_room(after));
        if !fits {
            return false;
        }
        let slot = self.ring.slot(self.next);
        // SAFETY: `place` stays inside the region for these lengths, the reader has released both
        // ranges, and it will not look at them before the label changes.
        unsafe {
            self.fill(slice::from_raw_parts_mut(destination, payload.len()), payload, staging);
            slot.bytes.get().cast::<u8>().copy_from_nonoverlapping(header.as_ptr(), header.len());
        }
        let (header_len, payload_len) = (header.len() as u8, payload.len() as u32);
        let label = Label { stamp: stamp(self.next), tag, header_len, payload_len };
        slot.label.store(zerocopy::transmute!(label), Release);
        self.next = after;
        self.claim_ahead(payload.len());
        true
    }
    // ANCHOR_END: write

    /// Many scattered bytes are gathered in this core's cache first, so that they too can be streamed.
    #[inline]
    fn fill(&self, into: &mut [u8], payload: Payload, staging: &mut Vec<u8>) {
        match payload {
            Payload::Bytes(bytes) => self.copier.copy(into, bytes),
            Payload::Scattered(..os::STREAM_FROM, pack) => pack(into),
            Payload::Scattered(len, pack) => {
                staging.resize(staging.len().max(len), 0);
                pack(&mut staging[..len]);
                self.copier.copy(into, &staging[..len]);
            }
        }
    }

    /// Takes cache lines back from the reader now, on the guess that more such fragments follow,
    /// so that their stores will not have to wait for it.
    #[inline]
    fn claim_ahead(&self, payload_len: usize) {
        os::prepare_to_write(
            self.ring.slot(Position { slots: self.next.slots + CLAIM_AHEAD, ..self.next }),
        );
        if (MAX_HEADER / 2..os::STREAM_FROM).contains(&payload_len) {
            let (start, _) = self.ring.place(self.next, MAX_HEADER, payload_len);
            for offset in (0..payload_len).step_by(CACHE_LINE as usize) {
                os::prepare_to_write(start.wrapping_add(offset));
            }
        }
    }

    #[inline]
    fn has_room(&self, until: Position) -> bool {
        until.slots - self.released.slots <= SLOTS
            && until.arena - self.released.arena <= self.ring.arena_len
    }

    /// Has the reader released anything since we last looked?
    pub fn look_for_room(&mut self) -> bool {
        let shared = &self.ring.layout().released;
        let released =
            Position { slots: shared.slots.load(Acquire), arena: shared.arena.load(Acquire) };
        std::mem::replace(&mut self.released, released) != released
    }
}

pub(super) struct Reader {
    ring: Ring,
    next: Position,
    released: Position,
}

/// A label that no writer stores.
pub(super) struct Damaged;

impl Reader {
    pub fn new(ring: Ring) -> Reader {
        Reader { ring, next: Position::default(), released: Position::default() }
    }

    #[inline]
    fn label(&self) -> Option<Label> {
        let label: Label = zerocopy::transmute!(self.ring.slot(self.next).label.load(Relaxed));
        (label.stamp == stamp(self.next)).then_some(label)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.label().is_none()
    }

    /// Shows `deliver` the next fragment's tag, header and payload where they lie. Was there one?
    // ANCHOR: read
    #[inline]
    pub fn read(&mut self, deliver: impl FnOnce(u8, &[u8], &[u8])) -> Result<bool, Damaged> {
        let Some(label) = self.label() else { return Ok(false) };
        std::sync::atomic::fence(Acquire);
        let (header_len, payload_len) = (label.header_len.into(), label.payload_len as usize);
        if header_len > MAX_HEADER || payload_len > Ring::max_payload(self.ring.arena_len as usize)
        {
            return Err(Damaged);
        }
        let header = self.ring.slot(self.next).bytes.get().cast::<u8>();
        let (payload, after) = self.ring.place(self.next, header_len, payload_len);
        // SAFETY: `place` stays inside the region for these lengths, and the writer leaves both
        // ranges alone until we release them.
        let (header, payload) = unsafe {
            (slice::from_raw_parts(header, header_len), slice::from_raw_parts(payload, payload_len))
        };
        deliver(label.tag, header, payload);
        self.next = after;
        Ok(true)
    }
    // ANCHOR_END: read

    /// Fetches the next slots side by side, rather than waiting for each in turn. It is worth taking
    /// them from the writer only when that is ahead of us.
    #[inline]
    pub fn read_ahead(&self) {
        for slots in self.next.slots + 1..=self.next.slots + 4 {
            os::prepare_to_read(self.ring.slot(Position { slots, ..self.next }));
        }
    }

    /// Gives space back an eighth of the ring at a time, which keeps this store off the path of a
    /// short message. A writer finds the ring full only if over half of it is unreleased, so it
    /// never waits for space that we hold back. Was anything released?
    #[inline]
    pub fn release(&mut self) -> bool {
        let is_worth_it = self.next.slots - self.released.slots >= SLOTS / 8
            || self.next.arena - self.released.arena >= self.ring.arena_len / 8;
        if is_worth_it {
            self.released = self.next;
            let shared = &self.ring.layout().released;
            shared.slots.store(self.next.slots, Release);
            shared.arena.store(self.next.arena, Release);
        }
        is_worth_it
    }
}
