//! Bounce buffers, which carry payloads back and forth between two ranks.
//!
//! A store is slow if another core holds the cache line, and a ring's writer always stores where the
//! reader has been. So a payload goes in a bounce buffer if the writer holds one. The reader keeps that
//! buffer, and its reply reuses it, because it is already in the reader's cache. One-way traffic leaves
//! all the buffers with the reader, and carries on in the ring's arena.
#![allow(unsafe_code)]

use std::ptr;
use std::rc::Rc;

use glass_os::SharedRegion;

use super::ring::fits_in_slot;

/// How many buffers each ring brings. Its writer starts with them.
const PER_RING: u8 = 8;

/// Each rank numbers the buffers of the ring that it writes from 1, and those of the peer's after them.
pub(super) const NO_BUFFER: u8 = 0;

/// One ring's buffers, end to end. `start` points into `_region`, which keeps it good.
pub(super) struct Buffers {
    _region: Rc<SharedRegion>,
    start: *mut u8,
    len_of_each: usize,
}

impl Buffers {
    /// How much memory the buffers take, for a ring with this arena.
    pub fn len(arena_len: usize) -> usize {
        usize::from(PER_RING) * (arena_len / 16).min(32 << 10)
    }

    /// # Safety
    /// The region has [`Buffers::len`] bytes at `offset`, which only the two ranks' pools use.
    pub unsafe fn new(region: &Rc<SharedRegion>, offset: usize, arena_len: usize) -> Buffers {
        let len_of_each = Buffers::len(arena_len) / usize::from(PER_RING);
        let start = region.as_ptr().wrapping_add(offset);
        Buffers { _region: region.clone(), start, len_of_each }
    }
}

/// The buffers that this rank shares with one peer. Each is held by one of the two at a time.
#[derive(Default)]
pub(super) struct Pool {
    ours: Option<Buffers>,
    theirs: Option<Buffers>,
    /// The numbers of those that this rank holds. The last came last, so it is the likeliest to be in cache.
    held: Vec<u8>,
}

impl Pool {
    pub fn add_ours(&mut self, buffers: Buffers) {
        self.ours = Some(buffers);
        self.held.splice(..0, 1..=PER_RING);
    }

    pub fn add_theirs(&mut self, buffers: Buffers) {
        self.theirs = Some(buffers);
    }

    // ANCHOR: pool
    /// Gives up the buffer that came last, for a payload of `len` bytes that is too long for its slot.
    #[inline]
    pub fn take(&mut self, header_len: usize, len: usize) -> Option<(u8, &mut [u8])> {
        if fits_in_slot(header_len, len) {
            return None;
        }
        let number = *self.held.last()?;
        let bytes = self.locate(number, len)?;
        self.held.pop();
        // SAFETY: we held the buffer, and the peer will not touch it before a label names it.
        Some((number, unsafe { &mut *bytes }))
    }

    /// Keeps the buffer that the peer calls `number`, and shows the `len` bytes that came in it.
    #[inline]
    pub fn receive(&mut self, number: u8, len: usize) -> Option<&[u8]> {
        let number = if number <= PER_RING { number + PER_RING } else { number - PER_RING };
        let bytes = self.locate(number, len)?;
        self.held.push(number);
        glass_os::mark_as_set(bytes.cast(), len);
        // SAFETY: the peer has given the buffer up, and gets it back only through `take`.
        Some(unsafe { &*bytes })
    }
    // ANCHOR_END: pool

    /// The first `len` bytes of a buffer, if there is such a buffer and it is that long.
    #[inline]
    fn locate(&self, number: u8, len: usize) -> Option<*mut [u8]> {
        let (ring, place) = ((number - 1) / PER_RING, (number - 1) % PER_RING);
        let buffers = [&self.ours, &self.theirs].get(usize::from(ring))?.as_ref()?;
        let start = buffers.start.wrapping_add(usize::from(place) * buffers.len_of_each);
        (len <= buffers.len_of_each).then_some(ptr::slice_from_raw_parts_mut(start, len))
    }
}

#[test]
fn a_reply_takes_the_buffer_that_came_last() {
    let region = Rc::new(SharedRegion::create(Buffers::len(16 << 10)).unwrap().0);
    let (mut asker, mut answerer) = (Pool::default(), Pool::default());
    // SAFETY: the region is that long, and these are the two pools.
    let [ours, theirs] = [(); 2].map(|()| unsafe { Buffers::new(&region, 0, 16 << 10) });
    asker.add_ours(ours);
    answerer.add_theirs(theirs);
    assert!(answerer.take(0, 100).is_none() && asker.take(20, 36).is_none());
    for byte in 1..=3 {
        let (number, bytes) = asker.take(0, 100).unwrap();
        bytes.fill(byte);
        assert_eq!(answerer.receive(number, 100), Some(&[byte; 100][..]));
    }
    assert!(answerer.take(0, 1025).is_none() && answerer.receive(200, 100).is_none());
    let (number, _) = answerer.take(0, 100).unwrap();
    assert_eq!(asker.receive(number, 100), Some(&[3; 100][..]));
}
