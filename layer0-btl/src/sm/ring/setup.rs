//! Laying a ring out in a region, and taking up one of its ends.

use super::*;

impl Ring {
    /// How many bytes come before the arena.
    pub const SLOTS_LEN: usize = size_of::<Layout>();

    /// The ring that starts `offset` bytes into `region`.
    ///
    /// # Safety
    /// The region has [`Ring::SLOTS_LEN`] and `arena_len` bytes there, which nothing else uses. Among all
    /// processes the ring has one reader, and one writer at a time.
    pub unsafe fn new(region: &Rc<SharedRegion>, offset: usize, arena_len: usize) -> Ring {
        assert!(arena_len.is_power_of_two() && offset.is_multiple_of(align_of::<Layout>()));
        let start = region.as_ptr().wrapping_add(offset);
        let arena = start.wrapping_add(Ring::SLOTS_LEN);
        Ring { _region: region.clone(), layout: start.cast(), arena, arena_len: arena_len as u32 }
    }
}

impl Reader {
    pub fn new(ring: Ring) -> Reader {
        Reader { ring, next: Position::default(), released: Position::default() }
    }

    pub fn position(&self) -> Position {
        self.next
    }
}

impl Writer {
    pub fn new(ring: Ring) -> Writer {
        Writer { ring, next: Position::default(), released: Position::default() }
    }

    pub fn position(&self) -> Position {
        self.next
    }

    /// Carries on from where another writer has `stopped`. If that one died, it may have written one
    /// fragment more than it said.
    pub fn resume(&mut self, stopped: Position) {
        let after = |Label { header_len, payload_len, .. }| {
            self.ring.place(stopped, header_len.into(), payload_len as usize).1
        };
        self.next = self.ring.label(stopped).map_or(stopped, after);
        self.look_for_room();
    }
}
