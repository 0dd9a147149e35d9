//! A queue in shared memory, with one writer and one reader and no lock.
//!
//! ```text
//!   slots   [label|header|payload] [label|header] [      ] ...    one cache line each
//!   arena                           [ payload ............ ]      for payloads that do not fit
//! ```
//!
//! The writer fills a slot and stores its label last; the reader watches the next slot's label. So a
//! short message moves exactly one cache line between cores. Neither side says where in the arena a
//! payload lies, since both can work it out. A payload that goes in a [shuttle](super::shuttles)
//! takes no room in the arena.
#![allow(unsafe_code)]

#[cfg(test)]
mod model;

use std::cell::UnsafeCell;
use std::slice;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
#[cfg(not(test))]
use std::sync::atomic::{AtomicU64, fence};

use glass_os::{self as os, Copier, SharedRegion};

#[cfg(test)]
use self::model::{AtomicU64, fence};
use super::Address;
use super::shuttles::{self, Berths, Shuttles};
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
    stamp: u8,
    tag: u8,
    header_len: u8,
    /// Which shuttle holds the payload, or 0.
    shuttle: u8,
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
#[repr(C)]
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

impl Position {
    #[inline]
    fn later(self, slots: u64) -> Position {
        Position { slots: self.slots + slots, ..self }
    }
}

const _: () = assert!(size_of::<Layout>() <= Ring::SLOTS_LEN);

pub(super) struct Ring {
    region: SharedRegion,
    /// A power of two.
    arena_len: u64,
}

impl Ring {
    /// How much of the region comes before the arena.
    pub const SLOTS_LEN: usize = size_of::<Layout>().next_multiple_of(4096) - os::HALF_PAGE;

    pub fn region_len(arena_len: usize) -> usize {
        Ring::SLOTS_LEN + arena_len + usize::from(shuttles::PER_RING) * shuttle_len(arena_len)
    }

    /// The shuttles that lie behind the arena.
    pub fn berths(&self) -> Berths {
        let arena_len = self.arena_len as usize;
        let start = self.region.as_ptr().wrapping_add(Ring::SLOTS_LEN + arena_len);
        Berths { start, len_of_each: shuttle_len(arena_len) }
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
        let next = at.later(1);
        if header_len + payload_len <= MAX_HEADER {
            return (self.slot(at).bytes.get().cast::<u8>().wrapping_add(header_len), next);
        }
        let len = (payload_len as u64).next_multiple_of(CACHE_LINE);
        let offset = at.arena & (self.arena_len - 1);
        // A payload never wraps: if the end of the arena is too short, it is skipped.
        let (offset, skipped) =
            if offset + len <= self.arena_len { (offset, 0) } else { (0, self.arena_len - offset) };
        let start = self.region.as_ptr().wrapping_add(Ring::SLOTS_LEN + offset as usize);
        (start, Position { arena: at.arena + skipped + len, ..next })
    }
}

fn shuttle_len(arena_len: usize) -> usize {
    (arena_len / 16).min(32 << 10)
}

#[inline]
fn stamp(at: Position) -> u8 {
    (at.slots / SLOTS + 1) as u8
}

pub(super) struct Writer {
    ring: Ring,
    next: Position,
    /// What the reader had released when we last looked. We look only when the ring seems full.
    released: Position,
    copier: Copier,
}

/// Where a payload has gone.
pub(super) struct Written {
    pub start: *const u8,
    pub len: usize,
    pub is_in_shuttle: bool,
}

/// How many slots a writer claims at a time. Claiming more, or further ahead, gains less.
const CLAIMED_TOGETHER: u64 = 8;

impl Writer {
    pub fn new(ring: Ring) -> Writer {
        let (next, released, copier) = Default::default();
        Writer { ring, next, released, copier }
    }

    pub fn berths(&self) -> Berths {
        self.ring.berths()
    }

    /// Publishes a fragment that fits in one slot. False if it does not, or if the ring seems full.
    // ANCHOR: write
    #[inline]
    pub fn write_short(&mut self, &Fragment { tag, header, payload }: &Fragment) -> bool {
        let Payload::Bytes(payload) = payload else { return false };
        let after = self.next.later(1);
        let fits = MAX_HEADER.checked_sub(header.len()).is_some_and(|room| payload.len() <= room);
        if !fits || after.slots - self.released.slots > SLOTS {
            return false;
        }
        let bytes = self.ring.slot(self.next).bytes.get().cast::<u8>();
        // SAFETY: both fit in the slot, the reader has released it, and it will not look inside
        // before the label changes.
        unsafe {
            os::copy_bytes(header.as_ptr(), bytes, header.len());
            os::copy_bytes(payload.as_ptr(), bytes.add(header.len()), payload.len());
        }
        self.publish(tag, header.len(), 0, payload.len(), after);
        true
    }

    #[inline]
    fn publish(
        &mut self,
        tag: u8,
        header_len: usize,
        shuttle: u8,
        payload_len: usize,
        after: Position,
    ) {
        let (header_len, payload_len) = (header_len as u8, payload_len as u32);
        let label = Label { stamp: stamp(self.next), tag, header_len, shuttle, payload_len };
        self.ring.slot(self.next).label.store(zerocopy::transmute!(label), Release);
        self.next = after;
        if after.slots.is_multiple_of(CLAIMED_TOGETHER) {
            self.claim_slots();
        }
    }
    // ANCHOR_END: write

    /// Takes the next slots' lines back from the reader side by side, or each send would wait for its
    /// own. It takes a real store: on Zen 4, a prefetch of these lines gains nothing.
    #[inline]
    fn claim_slots(&self) {
        if self.has_room(self.next.later(CLAIMED_TOGETHER)) {
            for slot in (0..CLAIMED_TOGETHER).map(|ahead| self.ring.slot(self.next.later(ahead))) {
                // SAFETY: the reader has released it, and will not look inside before the label changes.
                unsafe { slot.bytes.get().cast::<u8>().write_volatile(0) };
            }
        }
    }

    /// Starts taking the next slot from the reader, who is watching it, just ahead of a send.
    #[inline]
    pub fn claim_next_slot(&self) {
        os::prepare_to_write(self.ring.slot(self.next));
    }

    /// Publishes any fragment, unless the ring is full.
    pub fn write(
        &mut self,
        &Fragment { tag, header, payload }: &Fragment,
        shuttles: &mut Shuttles,
        staging: &mut Vec<u8>,
    ) -> Option<Written> {
        let len = payload.len();
        assert!(
            header.len() <= MAX_HEADER && len <= Ring::max_payload(self.ring.arena_len as usize)
        );
        let (destination, after) = self.ring.place(self.next, header.len(), len);
        let fits = self.has_room(after) || (self.look_for_room() && self.has_room(after));
        if !fits {
            return None;
        }
        self.claim_next_slot();
        let shuttle = (header.len() + len > MAX_HEADER).then(|| shuttles.take(len)).flatten();
        let destination = shuttle.map_or(destination, |(_, start)| start);
        // SAFETY: a place or a shuttle lies inside a mapped region for this length. The reader has
        // released it or handed it over, and will not look at it before the label changes.
        let destination = unsafe { slice::from_raw_parts_mut(destination, len) };
        match (shuttle, payload) {
            (Some(_), Payload::Bytes(bytes)) => os::copy_through_cache(destination, bytes),
            (Some(_), Payload::Scattered(_, pack)) => pack(destination),
            (None, _) => self.fill(destination, payload, staging),
        }
        let slot = self.ring.slot(self.next).bytes.get().cast::<u8>();
        // SAFETY: the header fits, and the slot is ours in the same way.
        unsafe { os::copy_bytes(header.as_ptr(), slot, header.len()) };
        match shuttle {
            Some((number, start)) => {
                os::mark_as_set(start, len);
                self.publish(tag, header.len(), number, len, self.next.later(1));
            }
            None => {
                self.publish(tag, header.len(), 0, len, after);
                self.claim_ahead(len);
            }
        }
        Some(Written { start: destination.as_ptr(), len, is_in_shuttle: shuttle.is_some() })
    }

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
    /// How much of a payload is asked for ahead. Past this, the asking holds up the copy.
    early: usize,
}

/// A label that no writer stores.
pub(super) struct Damaged;

impl Reader {
    pub fn new(ring: Ring) -> Reader {
        let early = match os::processor() {
            os::Processor::Zen3 | os::Processor::Zen5 => 256,
            os::Processor::Intel => 1024,
            os::Processor::Other => 4096,
        };
        Reader { ring, next: Position::default(), released: Position::default(), early }
    }

    pub fn berths(&self) -> Berths {
        self.ring.berths()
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
    pub fn read(
        &mut self,
        shuttles: &mut Shuttles,
        deliver: impl FnOnce(u8, &[u8], &[u8]),
    ) -> Result<bool, Damaged> {
        let Some(label) = self.label() else { return Ok(false) };
        fence(Acquire);
        let (header_len, payload_len) = (label.header_len.into(), label.payload_len as usize);
        let header = self.ring.slot(self.next).bytes.get().cast::<u8>();
        let (payload, after) = if header_len + payload_len <= MAX_HEADER {
            (header.wrapping_add(header_len), self.next.later(1))
        } else {
            self.find_payload(label, shuttles).ok_or(Damaged)?
        };
        // SAFETY: both lie inside mapped regions for these lengths, and the writer leaves them alone
        // until we release them or send them back.
        let (header, payload) = unsafe {
            (slice::from_raw_parts(header, header_len), slice::from_raw_parts(payload, payload_len))
        };
        self.next = after;
        deliver(label.tag, header, payload);
        Ok(true)
    }
    // ANCHOR_END: read

    #[inline]
    fn find_payload(&self, label: Label, shuttles: &mut Shuttles) -> Option<(*mut u8, Position)> {
        let (header_len, len) = (label.header_len.into(), label.payload_len as usize);
        if header_len > MAX_HEADER || len > Ring::max_payload(self.ring.arena_len as usize) {
            return None;
        }
        let (payload, after) = match label.shuttle {
            0 => self.ring.place(self.next, header_len, len),
            number => (shuttles.receive(number, len)?, self.next.later(1)),
        };
        // Its first lines cross while the layer above works out where they go.
        for offset in (0..len.min(self.early)).step_by(CACHE_LINE as usize) {
            os::prepare_to_read(payload.wrapping_add(offset));
        }
        Some((payload, after))
    }

    /// Space goes back an eighth of the ring at a time, which keeps that store off the path of a
    /// short message. A writer finds the ring full only if over half of it is unreleased, so it
    /// never waits for space that we hold back.
    #[inline]
    pub fn has_much_to_release(&self) -> bool {
        self.next.slots - self.released.slots >= SLOTS / 8
            || self.next.arena - self.released.arena >= self.ring.arena_len / 8
    }

    /// Gives the writer back all that has been read.
    #[inline]
    pub fn release(&mut self) {
        self.released = self.next;
        let shared = &self.ring.layout().released;
        shared.slots.store(self.next.slots, Release);
        shared.arena.store(self.next.arena, Release);
    }
}
