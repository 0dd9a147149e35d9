//! The ring itself. It has one writer and one reader, and both deal in whole records.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{io, ptr};

use zerocopy::{FromBytes, IntoBytes};

use glass_os::{RegionKey, SharedRegion};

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
    quota: Option<u64>,
}

impl Journal {
    /// The environment variable that holds a rank's ticket. Its name holds the format's version.
    pub const VARIABLE: &str = "GLASS_JOURNAL_2";

    /// For the launcher: a journal of at least `capacity` bytes, and the ticket that opens it.
    pub fn create(capacity: usize, quota: Option<u64>) -> io::Result<(Journal, String)> {
        let capacity = capacity.next_power_of_two();
        let (region, key) = SharedRegion::create(size_of::<Header>() + capacity)?;
        let bound = quota.map_or("lossless".into(), |events| events.to_string());
        let ticket = format!("{}:{}:{bound}", hex::encode(key.as_bytes()), capacity.ilog2());
        Ok((Journal { region, capacity, quota }, ticket))
    }

    /// For the rank.
    pub fn open(ticket: &str) -> io::Result<Journal> {
        let parse = || {
            let mut parts = ticket.split(':');
            let key = RegionKey::read_from_bytes(&hex::decode(parts.next()?).ok()?).ok()?;
            let capacity = 1usize.checked_shl(parts.next()?.parse().ok()?)?;
            Some((key, capacity, parts.next()?.parse().ok()))
        };
        let (key, capacity, quota) = parse().ok_or(io::ErrorKind::InvalidInput)?;
        let region = SharedRegion::attach(&key, 0, size_of::<Header>() + capacity)?;
        // A page fault costs more than a whole call, and would show in the trace.
        region.prefault();
        Ok(Journal { region, capacity, quota })
    }

    /// How many events the writer may record. With no quota, it waits for room and drops nothing.
    pub fn quota(&self) -> Option<u64> {
        self.quota
    }

    /// Would `len` bytes fit, and leave so many hundredths of the ring free?
    #[inline]
    pub fn has_room(&self, len: usize, spare_percent: usize) -> bool {
        self.unread().saturating_add(len) <= self.capacity - self.capacity * spare_percent / 100
    }

    /// Appends whole records, if there is room.
    #[inline]
    pub fn write(&mut self, records: &[u8]) -> bool {
        if !self.has_room(records.len(), 0) {
            return false;
        }
        let written = self.header().written.load(Relaxed);
        for (place, within, len) in self.pieces(written, records.len()) {
            // SAFETY: the piece lies in both, and the reader has finished with that part of the ring.
            unsafe { ptr::copy_nonoverlapping(records.as_ptr().add(within), place, len) };
        }
        self.header().written.store(written + records.len() as u64, Release);
        true
    }

    /// For the reader: a number that changes whenever a record is written or dropped.
    pub fn activity(&self) -> u64 {
        self.header().written.load(Relaxed).wrapping_add(self.header().dropped.load(Relaxed))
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
