//! The bytes that a communicator's ranks share, and all of this component's `unsafe`.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::io;
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::atomic::{AtomicU32, AtomicU64};

use glass_os::{self as os, RegionKey, SharedRegion};
use glass_pml::Buffer;

/// How many rounds a rank may run ahead of the slowest, with data that fits in a note.
pub const NOTES: usize = 16;
/// The most data that a note holds.
pub const NOTE_CAPACITY: usize = 624;

/// What one rank says in one round. The first 48 bytes of data share the flag's cache line, so a
/// small call moves one line between cores. Some processors fetch lines in pairs, hence 128.
// ANCHOR: note
#[repr(C, align(128))]
pub struct Note {
    /// Written last: once it shows a round's number, the rest is ready.
    pub round: AtomicU64,
    /// Which operation the writer is in, and on how many bytes.
    pub label: AtomicU64,
    data: UnsafeCell<[u8; NOTE_CAPACITY]>,
}

/// One rank's part of the board. Only that rank writes to it.
#[repr(C)]
pub struct Desk {
    /// It has read all that it will of this round, and of earlier ones.
    pub finished: AtomicU64,
    /// How far it has got within a round in which ranks take turns at the same data.
    pub turn: AtomicU64,
    /// The core that it last waited on.
    pub core: AtomicU32,
    /// Not zero while it may fall asleep in a meeting. It is kept up only in a crowd.
    pub is_dozing: AtomicU32,
    pub notes: [Note; NOTES],
}
// ANCHOR_END: note

impl Note {
    /// Do not keep it beyond the round.
    #[inline]
    pub fn data(&self) -> Buffer {
        // SAFETY: the bytes are in a cell, and the module keeps the mapping until its calls end.
        // The rounds' rules give them one writer, and readers only after it has posted.
        unsafe { Buffer::from_raw_bytes(self.data.get().cast(), NOTE_CAPACITY) }
    }
}

/// [`Buffer::copy_from`] between the board and private memory, with `long_copy` for a long run.
#[inline]
pub fn copy_with(long_copy: impl FnOnce(&mut [u8], &[u8]), into: &Buffer, from: &Buffer) {
    let len = from.len();
    match (into.contiguous(), from.contiguous()) {
        (Some(to), Some(source)) if (os::STREAM_FROM..=into.len()).contains(&len) => {
            // SAFETY: both are contiguous and that long. Only one is on the board, so they do not
            // overlap, and the rounds' rules keep other ranks from writing there meanwhile.
            unsafe { long_copy(from_raw_parts_mut(to, len), from_raw_parts(source, len)) }
        }
        _ => into.copy_from(from),
    }
}

/// Fills each private buffer from the start of its source, all side by side. No two may overlap.
pub fn take_abreast(pairs: impl Iterator<Item = (Buffer, Buffer)>) {
    let runs = pairs.filter_map(|(into, from)| {
        let from = from.slice(0..into.len());
        let (Some(to), Some(source), 1..) = (into.contiguous(), from.contiguous(), into.len())
        else {
            into.copy_from(&from);
            return None;
        };
        // SAFETY: both are contiguous and that long, and outlive the call, as the board and the
        // program's buffers do. MPI forbids a place to be written twice, or to be a source too.
        Some(unsafe { (from_raw_parts_mut(to, into.len()), from_raw_parts(source, into.len())) })
    });
    os::copy_abreast(runs);
}

/// This rank has written the first `len` bytes of a `place` that another may write next.
#[inline]
pub fn written(place: &Buffer, len: usize) {
    place.contiguous().inspect(|start| os::mark_as_set(*start, len));
}

/// A region and its length. It holds either desks or plain bytes.
pub struct Mapping {
    region: SharedRegion,
    len: usize,
    /// How many desks fit. It is asked for in every look at a note.
    desks: usize,
}

impl Mapping {
    pub fn create(len: usize) -> io::Result<(Mapping, RegionKey)> {
        SharedRegion::create(len).map(|(region, key)| (Mapping::new(region, len), key))
    }

    pub fn attach(key: &RegionKey, len: usize) -> io::Result<Mapping> {
        Ok(Mapping::new(SharedRegion::attach(key, 0, len)?, len))
    }

    fn new(region: SharedRegion, len: usize) -> Mapping {
        Mapping { region, len, desks: len / size_of::<Desk>() }
    }

    /// From here on the mapping costs no file descriptor.
    pub fn close_to_newcomers(&mut self) {
        self.region.close_to_newcomers();
    }

    #[inline]
    pub fn desks(&self) -> &[Desk] {
        // SAFETY: the region is page-aligned and holds that many desks. A desk is only atomics and
        // cells, so any bytes are a valid one and other processes may write to it.
        unsafe { from_raw_parts(self.region.as_ptr().cast(), self.desks) }
    }

    /// Do not keep it beyond the round.
    #[inline]
    pub fn bytes(&self, range: Range<usize>) -> Buffer {
        // SAFETY: as for `Note::data`; the region has `len` bytes.
        unsafe { Buffer::from_raw_bytes(self.region.as_ptr(), self.len) }.slice(range)
    }
}
