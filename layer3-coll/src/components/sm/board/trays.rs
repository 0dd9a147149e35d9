//! Trays: places for data that only one other rank reads.
//!
//! Each pair of ranks has two, and swaps them after every round that uses them. So a rank writes
//! where it last read, which is in its own cache, and where the other has no business any more.

use glass_os as os;
use glass_pml::Buffer;

use super::super::memory::{copy_with, written};
use super::{Board, CACHE_LINE, Round};

impl Board {
    /// The bytes in a tray. Where it can, it ends with a cache line.
    #[inline]
    pub fn tray_len(&self, ranks: usize) -> usize {
        let len = self.share / (ranks - 1);
        if len < CACHE_LINE { len } else { len - len % CACHE_LINE }
    }
}

impl Round<'_> {
    /// The same round, in which each rank has as much for every other. Short data stays in the notes.
    #[inline]
    pub fn on_trays(self) -> Self {
        Round { swapped: self.is_on_stage().then(|| self.board.trays_are_swapped.get()), ..self }
    }

    /// Between two ranks, whatever one posts has only one reader.
    #[inline]
    pub fn on_trays_if_paired(self) -> Self {
        if self.team.size() == 2 { self.on_trays() } else { self }
    }

    /// Where `from` leaves what is for `to`.
    #[inline]
    pub fn tray(&self, from: usize, to: usize) -> Buffer {
        let ranks = self.team.size();
        let (keeper, other) = if self.swapped == Some(true) { (to, from) } else { (from, to) };
        let place = if other > keeper { other - 1 } else { other };
        let (all, start, len) = match self.swapped {
            Some(_) => (self.stage(), keeper * self.board.share, self.board.tray_len(ranks)),
            None => (self.note_of(from).data(), 0, self.longest / (ranks - 1)),
        };
        all.slice(start + place * len..start + (place + 1) * len)
    }

    /// With one reader, moves the end of its tray to the shared cache while it hears of the post.
    #[inline]
    pub(super) fn offer_tray(&self) {
        if self.swapped.is_some() && self.team.size() == 2 && os::can_demote() {
            let tray = self.data_of(self.team.rank());
            tray.contiguous().inspect(|start| _ = os::demote(*start, self.longest.min(tray.len())));
        }
    }

    /// Copies `data` to this rank's tray for `to`.
    #[inline]
    pub fn hand_to(&self, to: usize, data: &Buffer) {
        let tray = &self.tray(self.team.rank(), to);
        copy_with(os::copy_through_cache, tray, data);
        written(tray, data.len());
    }
}
