//! The ring itself. It has one writer and one reader, and both deal in whole records.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{io, ptr};

use zerocopy::{FromBytes, IntoBytes};

use crate::os::{RegionKey, SharedRegion};

#[repr(C, align(128))]
struct Header {
    /// Bytes, since the beginning.
    written: AtomicU64,
    read: AtomicU64,
    dropped: AtomicU64,
}

/// One side's view of a rank's journal.
pub struct Journal {
    region: SharedRegion,
    /// A power of two.
    capacity: usize,
    /// How many more times the writer may write. With no bound, it waits rather than drop a record.
    writes_left: Option<u64>,
}

impl Journal {
    /// The environment variable that holds a rank's ticket. Its name holds the format's version.
    pub const VARIABLE: &str = "GLASS_JOURNAL_1";

    /// For the launcher: a journal of at least `capacity` bytes, and the ticket that opens it. With
    /// no bound on the number of `writes`, it is lossless.
    pub fn create(capacity: usize, writes: Option<u64>) -> io::Result<(Journal, String)> {
        let capacity = capacity.next_power_of_two();
        let (region, key) = SharedRegion::create(size_of::<Header>() + capacity)?;
        let bound = writes.map_or("lossless".into(), |writes| writes.to_string());
        let ticket = format!("{}:{}:{bound}", hex::encode(key.as_bytes()), capacity.ilog2());
        Ok((Journal { region, capacity, writes_left: writes }, ticket))
    }

    /// For the rank.
    pub fn open(ticket: &str) -> io::Result<Journal> {
        let parse = || {
            let mut parts = ticket.split(':');
            let key = RegionKey::read_from_bytes(&hex::decode(parts.next()?).ok()?).ok()?;
            let capacity = 1usize.checked_shl(parts.next()?.parse().ok()?)?;
            Some((key, capacity, parts.next()?.parse().ok()))
        };
        let (key, capacity, writes_left) = parse().ok_or(io::ErrorKind::InvalidInput)?;
        let region = SharedRegion::attach(&key, 0, size_of::<Header>() + capacity)?;
        Ok(Journal { region, capacity, writes_left })
    }

    /// Should the writer wait for room, rather than drop records?
    pub fn is_lossless(&self) -> bool {
        self.writes_left.is_none()
    }

    /// Would `len` bytes fit, and leave so many eighths of the ring free? Once the writes are used
    /// up, there is room only for what asks to leave none.
    #[inline]
    pub fn has_room(&self, len: usize, spare_eighths: usize) -> bool {
        (spare_eighths == 0 || self.writes_left != Some(0))
            && self.unread().saturating_add(len) <= self.capacity / 8 * (8 - spare_eighths)
    }

    /// Appends whole records, if there is room.
    #[inline]
    pub fn write(&mut self, records: &[u8]) -> bool {
        if !self.has_room(records.len(), 0) {
            return false;
        }
        self.writes_left = self.writes_left.map(|left| left.saturating_sub(1));
        let written = self.header().written.load(Relaxed);
        for (place, within, len) in self.pieces(written, records.len()) {
            // SAFETY: the piece lies in both, and the reader has finished with that part of the ring.
            unsafe { ptr::copy_nonoverlapping(records.as_ptr().add(within), place, len) };
        }
        self.header().written.store(written + records.len() as u64, Release);
        true
    }

    /// Takes every record that has been written.
    pub fn read(&mut self) -> Vec<u8> {
        let read = self.header().read.load(Relaxed);
        let mut records = vec![0; self.unread().min(self.capacity)];
        for (place, within, len) in self.pieces(read, records.len()) {
            // SAFETY: the piece lies in both, and the writer has finished with that part of the ring.
            unsafe { ptr::copy_nonoverlapping(place, records.as_mut_ptr().add(within), len) };
        }
        self.header().read.store(read.wrapping_add(records.len() as u64), Release);
        records
    }

    /// For the writer: counts a record that found no room.
    pub fn count_a_drop(&self) {
        self.header().dropped.fetch_add(1, Relaxed);
    }

    /// For the reader: how many were dropped since it last asked.
    pub fn take_drops(&self) -> u64 {
        self.header().dropped.swap(0, Relaxed)
    }

    #[inline]
    fn unread(&self) -> usize {
        let header = self.header();
        header.written.load(Acquire).wrapping_sub(header.read.load(Acquire)) as usize
    }

    /// The two pieces of at most a ring's worth of bytes from `position` on: for each, its place,
    /// its offset among those bytes, and its length.
    #[inline]
    fn pieces(&self, position: u64, len: usize) -> [(*mut u8, usize, usize); 2] {
        let ring = self.region.as_ptr().wrapping_add(size_of::<Header>());
        let start = position as usize & (self.capacity - 1);
        let first = len.min(self.capacity - start);
        [(ring.wrapping_add(start), 0, first), (ring, first, len - first)]
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: the region is page-aligned and long enough, and any bytes are valid atomics.
        unsafe { &*self.region.as_ptr().cast() }
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn what_fits_comes_out_in_order() {
        let (mut reader, ticket) = Journal::create(64, None).unwrap();
        let (mut writer, mut random) =
            (Journal::open(&ticket).unwrap(), fastrand::Rng::with_seed(1));
        let mut unread = Vec::new();
        for _ in 0..1000 {
            let bytes = Vec::from_iter((0..random.usize(..40)).map(|_| random.u8(..)));
            let fits = unread.len() + bytes.len() <= 64;
            assert_eq!(writer.write(&bytes), fits);
            match fits {
                true => unread.extend(bytes),
                false => assert_eq!(reader.read(), std::mem::take(&mut unread)),
            }
        }
    }
}
