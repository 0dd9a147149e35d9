//! Buffers that travel with their fragments, back and forth between two ranks.
//!
//! A store is slow if another core holds the cache line, and a ring's writer always stores where
//! the reader has been. So a payload goes in a *shuttle* if the writer has one. The reader keeps it,
//! and sends its next payload back in memory that is already in its own cache. One-way traffic
//! leaves all the shuttles with the reader, and carries on in the ring's arena.

/// How many each ring brings. Its writer starts with them.
pub(super) const PER_RING: u8 = 8;

/// Shorter payloads are read no quicker from a shuttle that has rested.
const ROTATE_FROM: usize = 16 << 10;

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
    /// Each with the length that it came with, which is how much of it is in this core's cache.
    held: Vec<(Number, usize)>,
    /// Do long payloads take the oldest, not the latest? Intel's processors read up to twice as slowly
    /// from pages that they have only just been through.
    rotates: bool,
}

impl Shuttles {
    pub fn add_ours(&mut self, berths: Berths, rotates: bool) {
        (self.ours, self.rotates) = (Some(berths), rotates);
        self.held.splice(..0, (1..=PER_RING).map(|number| (number, 0)));
    }

    pub fn add_theirs(&mut self, berths: Berths) {
        self.theirs = Some(berths);
    }

    /// Gives up a shuttle with room for `len` bytes: one that came just as full, or else the nearest to that.
    #[inline]
    pub fn take(&mut self, len: usize) -> Option<(Number, *mut u8)> {
        let held = || self.held.iter().map(|&(_, warm)| warm).enumerate().rev();
        let misfit = |&(_, warm): &(usize, usize)| (len.saturating_sub(warm), warm);
        let mut alike = held().filter(|it| it.1 == len);
        let alike =
            if len >= ROTATE_FROM && self.rotates { alike.next_back() } else { alike.next() };
        let (place, _) = alike.or_else(|| held().min_by_key(misfit))?;
        let start = self.locate(self.held[place].0, len)?;
        Some((self.held.remove(place).0, start))
    }

    /// Keeps the shuttle that the peer knows by `number`, unless it cannot have sent `len` bytes in it.
    #[inline]
    pub fn receive(&mut self, number: Number, len: usize) -> Option<*mut u8> {
        let number = match number {
            1..=PER_RING => number + PER_RING,
            _ => number.checked_sub(PER_RING).filter(|&number| number <= PER_RING)?,
        };
        let start = self.locate(number, len).filter(|_| self.held.len() < 2 * PER_RING as usize)?;
        self.held.push((number, len));
        Some(start)
    }

    #[inline]
    fn locate(&self, number: Number, len: usize) -> Option<*mut u8> {
        let (ring, place) = ((number - 1) / PER_RING, usize::from((number - 1) % PER_RING));
        let berths = (*[self.ours, self.theirs].get(usize::from(ring))?)?;
        (len <= berths.len_of_each).then(|| berths.start.wrapping_add(place * berths.len_of_each))
    }
}

#[test]
fn a_payload_takes_the_shuttle_that_came_most_like_it() {
    let mut shuttles = Shuttles::default();
    shuttles.add_theirs(Berths { start: std::ptr::null_mut(), len_of_each: 1000 });
    for (number, len) in (1..).zip([300, 100, 500, 100, 200]) {
        shuttles.receive(number, len).unwrap();
    }
    let taken = [100, 250, 900, 1001].map(|len| shuttles.take(len).map(|it| it.0 - PER_RING));
    assert_eq!(taken, [Some(4), Some(1), Some(3), None]);
}

#[test]
fn in_rotation_a_long_payload_takes_the_oldest_that_is_like_it() {
    let mut shuttles = Shuttles { rotates: true, ..Shuttles::default() };
    shuttles.add_theirs(Berths { start: std::ptr::null_mut(), len_of_each: ROTATE_FROM });
    for (number, len) in (1..).zip([100, ROTATE_FROM, 100, ROTATE_FROM]) {
        shuttles.receive(number, len).unwrap();
    }
    let taken = [ROTATE_FROM, 100].map(|len| shuttles.take(len).map(|it| it.0 - PER_RING));
    assert_eq!(taken, [Some(2), Some(3)]);
}
