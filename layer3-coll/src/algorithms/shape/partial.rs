//! A reduction's running result.

use std::ops::Range;

use glass_pml::Buffer;

use super::Fold;
use crate::{Reduction, Team};

/// What this rank has combined so far. It starts out as the input itself, which is never copied:
/// the first combination reads the input and writes the store.
pub(crate) struct Partial<'a> {
    team: &'a Team<'a>,
    op: &'a Reduction,
    value: &'a Buffer,
    store: &'a Buffer,
}

impl<'a> Partial<'a> {
    /// `store` is as long as `input`, and may be the same memory.
    #[inline]
    pub fn new(
        team: &'a Team,
        op: &'a Reduction,
        input: &'a Buffer,
        store: &'a Buffer,
    ) -> Partial<'a> {
        Partial { team, op, value: input, store }
    }

    #[inline]
    pub fn value(&self) -> &'a Buffer {
        self.value
    }

    /// Makes sure that the value is in the store, even if nothing has been combined.
    #[inline]
    pub fn settle(&mut self) {
        settle(self.value, self.store);
        self.value = self.store;
    }

    /// Combines the whole of another rank's value into this one.
    pub async fn absorb(&mut self, from: usize) {
        let all = 0..self.store.len();
        let incoming = self.receive_buffer(all.clone());
        self.team.recv(from, &incoming).await;
        self.combine(from, &incoming, all);
    }

    /// Sends `partner` the bytes `give`, and combines what it sends into the bytes `keep`. Only those
    /// count afterwards, unless the value was [settled](Partial::settle) first.
    pub async fn exchange(&mut self, partner: usize, give: Range<usize>, keep: Range<usize>) {
        let incoming = self.receive_buffer(keep.clone());
        self.team.sendrecv(partner, &self.value.slice(give), partner, &incoming).await;
        self.combine(partner, &incoming, keep);
    }

    /// Recursive halving. At each distance, two ranks that share a run of pieces keep half each.
    /// Returns the one piece, now complete, that is left with virtual rank `me`.
    pub async fn halve(
        &mut self,
        (fold, me): (Fold, usize),
        distances: impl Iterator<Item = usize>,
        bytes_of: impl Fn(Range<usize>) -> Range<usize>,
    ) -> usize {
        let mut pieces = 0..fold.size;
        for distance in distances {
            let middle = pieces.start.midpoint(pieces.end);
            let (lower, upper) = (pieces.start..middle, middle..pieces.end);
            let (keep, give) = if me & distance == 0 { (lower, upper) } else { (upper, lower) };
            self.exchange(fold.rank(me ^ distance), bytes_of(give), bytes_of(keep.clone())).await;
            pieces = keep;
        }
        pieces.start
    }

    /// Where to receive: in the store while that is still unused, and otherwise in scratch.
    #[inline]
    fn receive_buffer(&self, bytes: Range<usize>) -> Buffer {
        match is_same_memory(self.value, self.store) {
            true => self.team.scratch(bytes.len()),
            false => self.store.slice(bytes),
        }
    }

    /// The lower rank's data goes on the left, on both partners. So they get the same bits, and an
    /// operator that does not commute sees the ranks in order.
    // ANCHOR: combine
    #[inline]
    fn combine(&mut self, partner: usize, theirs: &Buffer, bytes: Range<usize>) {
        let (mine, result) = (&self.value.slice(bytes.clone()), &self.store.slice(bytes));
        if partner < self.team.rank() {
            self.team.combine(self.op, theirs, mine, result);
        } else {
            self.team.combine(self.op, mine, theirs, result);
        }
        self.value = self.store;
    }
    // ANCHOR_END: combine
}

/// Copies a packed result to the start of `place`, unless it is there already.
#[inline]
pub(crate) fn settle(result: &Buffer, place: &Buffer) {
    if !is_same_memory(result, place) {
        place.copy_from(result);
    }
}

#[inline]
fn is_same_memory(one: &Buffer, other: &Buffer) -> bool {
    one.contiguous().is_some() && one.contiguous() == other.contiguous()
}
