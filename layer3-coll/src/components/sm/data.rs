//! Where a round's data goes: in the flag slots if it is short, and otherwise in *data slots*.
//!
//! Each rank has a few data slots, which only it writes. Rounds use them in rotation, so one rank
//! can copy a piece in while another copies the last piece out.

use std::ops::{Deref, Range};

use glass_pml::Buffer;

use super::label::Label;
use super::round::Round;
use super::segment::{FLAG_SLOTS, INLINE_BYTES, Segment};
use crate::Team;
use crate::algorithms::shape::segments;

/// How many data slots a rank has, and how long each is.
#[derive(Clone, Copy)]
pub struct DataSlots {
    pub count: u64,
    pub len: usize,
}

/// What the rounds of one call have in common.
#[derive(Clone, Copy)]
pub struct Rounds<'a> {
    pub team: &'a Team<'a>,
    pub segment: &'a Segment,
    pub label: Label,
    /// The most bytes of a vector or a block that one round carries.
    pub step: usize,
}

impl<'a> Rounds<'a> {
    /// `0..len` in pieces. There is always one, so even an empty call is a round.
    #[inline]
    pub fn pieces(&self, len: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        segments(len, self.step, 1)
    }

    /// Begins a round in which no rank posts more than `len` bytes.
    #[inline]
    pub async fn begin(&self, len: usize) -> DataRound<'a> {
        let round = DataRound { round: Round::next(self.team, self.segment, self.label), len };
        let slots = round.data_slots().map_or(FLAG_SLOTS, |(slots, _)| slots.count);
        round.wait_for_free_slot(slots).await;
        round
    }
}

/// A round that carries data.
pub struct DataRound<'a> {
    round: Round<'a>,
    len: usize,
}

impl<'a> Deref for DataRound<'a> {
    type Target = Round<'a>;

    #[inline]
    fn deref(&self) -> &Round<'a> {
        &self.round
    }
}

impl DataRound<'_> {
    /// Where `rank` puts its data.
    #[inline]
    pub fn data_of(&self, rank: usize) -> Buffer {
        let Some((slots, memory)) = self.data_slots() else {
            return self.segment.inline_data(rank, self.number, self.len);
        };
        let slot = (self.number % slots.count) as usize * self.team.size() + rank;
        memory.slice(slot * slots.len..slot * slots.len + self.len)
    }

    /// The part of `from`'s data that is for `to`, if it has as much for each other rank.
    #[inline]
    pub fn data_for(&self, from: usize, to: usize) -> Buffer {
        let (part, len) = (to - usize::from(to > from), self.len / (self.team.size() - 1));
        self.data_of(from).slice(part * len..(part + 1) * len)
    }

    /// Posts a `piece` of `len` bytes, in a call in which this rank need not hear from all. It waits
    /// for them only if the piece is the first of several. May the call go on?
    #[inline]
    pub async fn post_piece(&self, piece: &Range<usize>, len: usize) -> bool {
        self.post();
        piece.start > 0 || piece.end == len || self.hear_from_all().await
    }

    /// `None` if the data fits in the flag slots.
    #[inline]
    fn data_slots(&self) -> Option<&(DataSlots, Buffer)> {
        let mapped = || self.segment.data_slots.get().expect("set up before the first long call");
        (self.len > INLINE_BYTES).then(mapped)
    }
}

/// Fills `into` from the start of a `place` in shared memory.
#[inline]
pub fn take(into: &Buffer, place: &Buffer) {
    into.copy_from(&place.slice(0..into.len()));
}

/// As much of a piece as `block` has, which may be nothing.
#[inline]
pub fn clipped(block: &Buffer, piece: &Range<usize>) -> Buffer {
    block.slice(piece.start.min(block.len())..piece.end.min(block.len()))
}
