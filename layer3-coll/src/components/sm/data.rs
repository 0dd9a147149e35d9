//! Where a round's data goes: in the flag slots if it is short, and otherwise in *data slots*.
//!
//! The data slots are a table with a column for each rank. Rounds use its rows in rotation, so one
//! rank can copy a piece in while another copies the last piece out.

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::{Deref, Range};

use glass_os as os;
use glass_pml::Buffer;

use super::label::Label;
use super::round::Round;
use super::segment::{Area, FLAG_SLOTS, FlagSlot, INLINE_BYTES, Segment};
use crate::Team;
use crate::algorithms::shape::segments;

const CACHE_LINE: usize = 64;

/// The table of data slots. One more row, after those of the rotation, holds the pair buffers.
pub struct DataSlots {
    pub memory: Buffer,
    pub slot_len: usize,
    /// How many rows are in the rotation.
    pub rows: u64,
    pub uses_pair_buffers: bool,
    /// Which of its two buffers each pair of ranks uses for which direction.
    pub pairs_are_swapped: Cell<bool>,
}

impl DataSlots {
    #[inline]
    fn row(&self, row: u64, ranks: usize) -> Buffer {
        let (row, len) = (row as usize, self.slot_len * ranks);
        self.memory.slice(row * len..(row + 1) * len)
    }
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
        let round = Round::next(self.team, self.segment, self.label);
        let slots = (len > INLINE_BYTES).then(|| {
            self.segment.data_slots.get().expect("they are set up before the first long call")
        });
        round.wait_for_free_slot(slots.map_or(FLAG_SLOTS, |slots| slots.rows)).await;
        DataRound { round, slots, len }
    }
}

/// A round that carries data.
pub struct DataRound<'a> {
    round: Round<'a>,
    /// `None` if the data is in the flag slots.
    slots: Option<&'a DataSlots>,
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
    /// Where `rank` puts data that any rank may read.
    #[inline]
    pub fn data_of(&self, rank: usize) -> Buffer {
        let (memory, start) = match self.slots {
            Some(slots) => (self.row(slots), rank * slots.slot_len),
            None => (self.segment.memory.clone(), inline_offset(rank, self.number)),
        };
        memory.slice(start..start + self.len)
    }

    /// Where `rank` puts its data if it is the only one with any: it has the row to itself.
    #[inline]
    pub fn data_of_only(&self, rank: usize) -> Buffer {
        self.slots.map_or_else(|| self.data_of(rank), |slots| self.row(slots).slice(0..self.len))
    }

    /// Where `from` puts data that only `to` reads, in a round in which all meet.
    ///
    /// With *pair buffers*, two ranks swap their two places after every exchange. So a rank writes
    /// where it last read, which is in its own cache and which the other rank has finished with.
    // ANCHOR: pair_buffers
    #[inline]
    pub fn data_for(&self, from: usize, to: usize) -> Buffer {
        let ranks = self.team.size();
        let len = self.len / (ranks - 1);
        let place = |owner: usize, other: usize| if other > owner { other - 1 } else { other };
        let Some(slots) = self.slots else {
            return self.data_of(from).slice(place(from, to) * len..(place(from, to) + 1) * len);
        };
        let (row, (owner, other)) = match slots.uses_pair_buffers {
            false => (self.row(slots), (from, to)),
            true if slots.pairs_are_swapped.get() => (slots.row(slots.rows, ranks), (to, from)),
            true => (slots.row(slots.rows, ranks), (from, to)),
        };
        let start = owner * slots.slot_len + place(owner, other) * pair_len(slots.slot_len, ranks);
        row.slice(start..start + len)
    }
    // ANCHOR_END: pair_buffers

    /// Ends a round that has used [`DataRound::data_for`], and in which all ranks agreed.
    #[inline]
    pub fn end_exchange(self) {
        if let Some(slots) = self.slots {
            slots.pairs_are_swapped.update(|swapped| !swapped);
        }
    }

    /// Posts a `piece` of `len` bytes, in a call in which this rank need not hear from all. It waits
    /// for them only if the piece is the first of several. May the call go on?
    #[inline]
    pub async fn post_piece(&self, piece: &Range<usize>, len: usize) -> bool {
        self.post();
        piece.start > 0 || piece.end == len || self.hear_from_all().await
    }

    #[inline]
    fn row(&self, slots: &DataSlots) -> Buffer {
        slots.row(self.number % slots.rows, self.team.size())
    }
}

/// The bytes that a data slot has for each other rank. Where it can, it is whole cache lines.
#[inline]
pub fn pair_len(slot_len: usize, ranks: usize) -> usize {
    let len = slot_len / (ranks - 1);
    if len < CACHE_LINE { len } else { len - len % CACHE_LINE }
}

#[inline]
fn inline_offset(rank: usize, round: u64) -> usize {
    let slot = offset_of!(Area, flag_slots) + (round % FLAG_SLOTS) as usize * size_of::<FlagSlot>();
    rank * size_of::<Area>() + slot + offset_of!(FlagSlot, inline_data)
}

/// Copies `data` to the start of a `place` in shared memory.
#[inline]
pub fn put(place: &Buffer, data: &Buffer) {
    place.copy_from(data);
    written(&place.slice(0..data.len()));
}

/// This rank has written to `place`. Another may write there next, which valgrind would not see.
#[inline]
pub fn written(place: &Buffer) {
    place.contiguous().inspect(|start| os::mark_as_set(*start, place.len()));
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
