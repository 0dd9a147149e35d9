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

#[cfg(test)]
mod model;
mod setup;

use std::cell::UnsafeCell;
use std::ptr;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
#[cfg(not(test))]
use std::sync::atomic::{AtomicU64, fence};

use glass_os::SharedRegion;
use zerocopy::{FromBytes, IntoBytes, transmute};

#[cfg(test)]
use self::model::{AtomicU64, fence};
use super::bounce::{NO_BUFFER, Pool};
use crate::{Fragment, MAX_HEADER, Sent};

pub(super) const SLOTS: u32 = 256;
const CACHE_LINE: u32 = 64;

// ANCHOR: slot
#[repr(C, align(64))]
struct Slot {
    label: AtomicU64,
    /// The header, and then the payload if it fits.
    bytes: UnsafeCell<[u8; MAX_HEADER]>,
}

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct Label {
    /// Which lap of the ring this is, so that an old fragment never passes for a new one.
    lap: u8,
    tag: u8,
    header_len: u8,
    /// The bounce buffer that holds the payload, or 0.
    buffer: u8,
    payload_len: u32,
}
// ANCHOR_END: slot

/// The start of a ring. The arena follows.
#[repr(C, align(128))]
struct Layout {
    slots: [Slot; SLOTS as usize],
    /// The [`Position`] up to which the reader has finished with the ring.
    released: AtomicU64,
}

/// How many slots, and how many bytes of the arena, a side has been through. The counts wrap round.
#[derive(Clone, Copy, Default, PartialEq, Eq, FromBytes, IntoBytes)]
#[repr(C)]
pub(super) struct Position {
    pub slots: u32,
    arena: u32,
}

impl Position {
    #[inline]
    fn after_slots(self, slots: u32) -> Position {
        Position { slots: self.slots.wrapping_add(slots), ..self }
    }

    #[inline]
    fn since(self, earlier: Position) -> Position {
        let slots = self.slots.wrapping_sub(earlier.slots);
        Position { slots, arena: self.arena.wrapping_sub(earlier.arena) }
    }

    /// The first is 1, since new memory is zeros.
    #[inline]
    fn lap(self) -> u8 {
        (self.slots / SLOTS + 1) as u8
    }
}

#[inline]
pub(super) fn fits_in_slot(header_len: usize, payload_len: usize) -> bool {
    header_len + payload_len <= MAX_HEADER
}

/// One side's view of a ring. The pointers are into `_region`, which keeps them good.
pub(super) struct Ring {
    _region: Rc<SharedRegion>,
    layout: *const Layout,
    arena: *mut u8,
    /// A power of two.
    arena_len: u32,
}

impl Ring {
    /// The largest payload for an arena. It leaves room for several, and for skipping the end.
    #[inline]
    pub fn max_payload(arena_len: usize) -> usize {
        arena_len / 4
    }

    #[inline]
    fn can_carry(&self, header_len: usize, payload_len: usize) -> bool {
        header_len <= MAX_HEADER && payload_len <= Ring::max_payload(self.arena_len as usize)
    }

    #[inline]
    fn layout(&self) -> &Layout {
        // SAFETY: it lies in the region, zeros are a valid `Layout`, and all that the other side
        // changes is inside atomics or cells.
        unsafe { &*self.layout }
    }

    #[inline]
    fn slot(&self, at: Position) -> &Slot {
        &self.layout().slots[(at.slots % SLOTS) as usize]
    }

    /// The label of the fragment `at` a position, once it has been written.
    #[inline]
    fn label(&self, at: Position) -> Option<Label> {
        let label: Label = transmute!(self.slot(at).label.load(Relaxed));
        (label.lap == at.lap()).then_some(label)
    }

    /// Where the payload of the fragment `at` a position belongs, and the position after it.
    #[inline]
    fn place(&self, at: Position, header_len: usize, len: usize) -> (*mut [u8], Position) {
        let mut after = at.after_slots(1);
        let start = if fits_in_slot(header_len, len) {
            self.slot(at).bytes.get().cast::<u8>().wrapping_add(header_len)
        } else {
            let lines = (len as u32).next_multiple_of(CACHE_LINE);
            let offset = at.arena & (self.arena_len - 1);
            // A payload never wraps: if the end of the arena is too short, it is skipped.
            let left = self.arena_len - offset;
            let (offset, skipped) = if lines <= left { (offset, 0) } else { (0, left) };
            after.arena = at.arena.wrapping_add(skipped + lines);
            self.arena.wrapping_add(offset as usize)
        };
        (ptr::slice_from_raw_parts_mut(start, len), after)
    }
}

pub(super) struct Writer {
    ring: Ring,
    next: Position,
    /// What the reader had released when we last looked. We look only when the ring seems full.
    released: Position,
}

impl Writer {
    /// Copies a fragment into the ring, unless the ring is full.
    // ANCHOR: write
    #[inline]
    pub fn write(&mut self, fragment: &Fragment, pool: &mut Pool) -> Sent {
        let Fragment { tag, header, payload } = *fragment;
        assert!(self.ring.can_carry(header.len(), payload.len()));

        // 1. Is there room? Ask the reader only if what it said last time is not enough.
        let (place, after) = self.ring.place(self.next, header.len(), payload.len());
        if !self.has_room(after) {
            self.look_for_room();
            if !self.has_room(after) {
                return Sent::Full;
            }
        }

        // 2. Copy the payload to its place in the ring, unless the pool has a better one.
        let (buffer, place, after) = match pool.take(header.len(), payload.len()) {
            Some((buffer, bytes)) => (buffer, bytes, self.next.after_slots(1)),
            // SAFETY: the reader has released the place, and will not look before the label changes.
            None => (NO_BUFFER, unsafe { &mut *place }, after),
        };
        payload.copy_to(place);

        // 3. Copy the header to the slot.
        let slot = self.ring.slot(self.next);
        // SAFETY: the same goes for the slot.
        let bytes = unsafe { &mut *slot.bytes.get() };
        bytes[..header.len()].copy_from_slice(header);

        // 4. Store the label, last of all. From here on the fragment is the reader's.
        let (header_len, payload_len) = (header.len() as u8, payload.len() as u32);
        let label = Label { lap: self.next.lap(), tag, header_len, buffer, payload_len };
        slot.label.store(transmute!(label), Release);
        self.next = after;
        Sent::Done
    }
    // ANCHOR_END: write

    #[inline]
    fn has_room(&self, until: Position) -> bool {
        let in_use = until.since(self.released);
        in_use.slots <= SLOTS && in_use.arena <= self.ring.arena_len
    }

    /// Has the reader released anything since we last looked?
    pub fn look_for_room(&mut self) -> bool {
        let released = transmute!(self.ring.layout().released.load(Acquire));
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
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ring.label(self.next).is_none()
    }

    /// Shows `deliver` the next fragment's tag, header and payload where they lie. Was there one?
    // ANCHOR: read
    #[inline]
    pub fn read(
        &mut self,
        pool: &mut Pool,
        deliver: impl FnOnce(u8, &[u8], &[u8]),
    ) -> Result<bool, Damaged> {
        // 1. Has the label changed? If so, all that the writer stored before it is here too.
        let Some(label) = self.ring.label(self.next) else { return Ok(false) };
        fence(Acquire);
        let (header_len, len) = (label.header_len as usize, label.payload_len as usize);
        if !self.ring.can_carry(header_len, len) {
            return Err(Damaged);
        }

        // 2. Find the header and the payload.
        // SAFETY: the writer leaves the slot alone until we release it.
        let bytes = unsafe { &*self.ring.slot(self.next).bytes.get() };
        let (place, after) = self.ring.place(self.next, header_len, len);
        let (payload, after) = match label.buffer {
            // SAFETY: the same goes for the payload's place.
            NO_BUFFER => (unsafe { &*place }, after),
            buffer => (pool.receive(buffer, len).ok_or(Damaged)?, self.next.after_slots(1)),
        };

        // 3. Let the layer above copy them out.
        deliver(label.tag, &bytes[..header_len], payload);
        self.next = after;
        Ok(true)
    }
    // ANCHOR_END: read

    /// Space goes back an eighth of the ring at a time, which keeps that store off the path of a
    /// short message. A writer finds the ring full only if over half of it is unreleased, so it
    /// never waits for space that we hold back.
    #[inline]
    pub fn has_much_to_release(&self) -> bool {
        let read = self.next.since(self.released);
        read.slots >= SLOTS / 8 || read.arena >= self.ring.arena_len / 8
    }

    /// Gives the writer back all that has been read.
    #[inline]
    pub fn release(&mut self) {
        self.released = self.next;
        self.ring.layout().released.store(transmute!(self.next), Release);
    }
}
