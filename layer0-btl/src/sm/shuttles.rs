//! Buffers that travel with their fragments, back and forth between two ranks.
//!
//! A store is slow if another core holds the cache line, and a ring's writer always stores where
//! the reader has been. So a payload goes in a *shuttle* if the writer has one. The reader keeps it,
//! and sends its next payload back in memory that is already in its own cache. One-way traffic
//! leaves all the shuttles with the reader, and carries on in the ring's arena.

/// How many each ring brings. Its writer starts with them.
pub(super) const PER_RING: u8 = 8;

/// A shuttle's number. Each rank counts its own ring's from 1, and the peer's after those.
pub(super) type Number = u8;

/// A ring's shuttles, end to end.
#[derive(Clone, Copy)]
pub(super) struct Berths {
    pub start: *mut u8,
    pub len_of_each: usize,
}

/// One rank's view of the shuttles that it shares with one peer.
#[derive(Default)]
pub(super) struct Shuttles {
    ours: Option<Berths>,
    theirs: Option<Berths>,
    /// The last one came most recently, so it is the warmest.
    held: Vec<Number>,
}

impl Shuttles {
    pub fn add_ours(&mut self, berths: Berths) {
        self.ours = Some(berths);
        self.held.splice(..0, 1..=PER_RING);
    }

    pub fn add_theirs(&mut self, berths: Berths) {
        self.theirs = Some(berths);
    }

    /// Gives up a shuttle with room for `len` bytes.
    #[inline]
    pub fn take(&mut self, len: usize) -> Option<(Number, *mut u8)> {
        let start = self.locate(*self.held.last()?, len)?;
        Some((self.held.pop()?, start))
    }

    /// Keeps the shuttle that the peer knows by `number`, unless it cannot have sent `len` bytes in it.
    #[inline]
    pub fn receive(&mut self, number: Number, len: usize) -> Option<*mut u8> {
        let number = match number {
            1..=PER_RING => number + PER_RING,
            _ => number.checked_sub(PER_RING).filter(|&number| number <= PER_RING)?,
        };
        let start = self.locate(number, len).filter(|_| self.held.len() < 2 * PER_RING as usize)?;
        self.held.push(number);
        Some(start)
    }

    #[inline]
    fn locate(&self, number: Number, len: usize) -> Option<*mut u8> {
        let (ring, place) = ((number - 1) / PER_RING, usize::from((number - 1) % PER_RING));
        let berths = (*[self.ours, self.theirs].get(usize::from(ring))?)?;
        (len <= berths.len_of_each).then(|| berths.start.wrapping_add(place * berths.len_of_each))
    }
}
