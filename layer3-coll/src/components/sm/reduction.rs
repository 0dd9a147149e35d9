//! Reductions, with the operator reading its operands straight from the segment.
//!
//! Whichever rank combines an element does so in the one [`Order`], so the bits are those that
//! messages would give.

use std::ops::Range;

use glass_pml::Buffer;

use super::data::{Rounds, clipped, take};
use crate::algorithms::shape::Blocks;
use crate::order::Order;
use crate::{Operands, Team};

/// Each rank posts its vector, and each combines them all: one wait, but `p` times the arithmetic.
// ANCHOR: allreduce
pub async fn allreduce_whole(rounds: Rounds<'_>, operands: &Operands) {
    let team = rounds.team;
    for piece in rounds.pieces(operands.input().len()) {
        let own = operands.input().slice(piece.clone());
        let round = rounds.begin(own.len()).await;
        round.data_of(team.rank()).copy_from(&own);
        if !round.meet().await {
            return;
        }
        combine(team, operands, &own, |rank| round.data_of(rank), &operands.recv.slice(piece));
    }
}
// ANCHOR_END: allreduce

/// The others post their vectors and go on. The root combines them.
pub async fn reduce_whole(rounds: Rounds<'_>, operands: &Operands, root: usize) {
    let (team, len) = (rounds.team, operands.input().len());
    for piece in rounds.pieces(len) {
        let own = operands.input().slice(piece.clone());
        let round = rounds.begin(own.len()).await;
        if team.rank() != root {
            round.data_of(team.rank()).copy_from(&own);
        }
        if !round.post_piece(&piece, len).await {
            return;
        }
        if team.rank() == root && round.hear_from_all().await {
            combine(team, operands, &own, |rank| round.data_of(rank), &operands.recv.slice(piece));
        }
    }
}

/// Two rounds for each piece. In the first, each rank posts its vector; in the second, it posts the
/// result for its own slice, a `p`th of the piece. With no `root`, every rank collects the slices.
pub async fn split(rounds: Rounds<'_>, operands: &Operands, root: Option<usize>) {
    let (team, me) = (rounds.team, rounds.team.rank());
    for piece in rounds.pieces(operands.input().len()) {
        let slice_of = slices(piece.len(), team.size(), operands.op.element_size());
        let (input, mine) = (operands.input().slice(piece.clone()), slice_of(me));

        let inputs = rounds.begin(piece.len()).await;
        for others in [0..mine.start, mine.end..piece.len()] {
            inputs.data_of(me).slice(others.clone()).copy_from(&input.slice(others));
        }
        if !inputs.meet().await {
            return;
        }

        let results = rounds.begin(slice_of(0).len()).await;
        let posted = |rank| inputs.data_of(rank).slice(mine.clone());
        let result = results.data_of(me).slice(0..mine.len());
        combine(team, operands, &input.slice(mine.clone()), posted, &result);
        if !results.meet().await {
            return;
        }
        if root.is_none_or(|root| root == me) {
            let recv = operands.recv.slice(piece);
            for rank in 0..team.size() {
                take(&recv.slice(slice_of(rank)), &results.data_of(rank));
            }
        }
    }
}

/// A reduce-scatter is an all-to-all of the `shares` of the input, in which a rank combines what it
/// is handed instead of copying it.
pub async fn reduce_scatter(rounds: Rounds<'_>, operands: &Operands, shares: Blocks<'_>) {
    let (team, me) = (rounds.team, rounds.team.rank());
    for piece in rounds.pieces(shares.longest()) {
        let for_rank = |rank| clipped(&shares.block(rank), &piece);
        let round = rounds.begin(piece.len() * (team.size() - 1)).await;
        team.others().for_each(|rank| round.data_for(me, rank).copy_from(&for_rank(rank)));
        // In place, the result may overlap this piece of the input.
        let own = if operands.send.is_some() { for_rank(me) } else { team.copy_of(&for_rank(me)) };
        if !round.meet().await {
            return;
        }
        if !own.is_empty() {
            let posted = |rank| round.data_for(rank, me).slice(0..own.len());
            let result = operands.recv.slice(piece.start..piece.start + own.len());
            combine(team, operands, &own, posted, &result);
        }
    }
}

/// Combines this rank's `own` value with what the others have `posted`.
#[inline]
fn combine(
    team: &Team,
    operands: &Operands,
    own: &Buffer,
    posted: impl Fn(usize) -> Buffer,
    result: &Buffer,
) {
    let value = |rank| if rank == team.rank() { own.clone() } else { posted(rank) };
    Order::reduction(team.size()).evaluate(team, &operands.op, value, result);
}

/// Cuts `len` bytes into a slice for each rank, between elements. The first is the longest.
fn slices(len: usize, ranks: usize, element: usize) -> impl Fn(usize) -> Range<usize> {
    let width = (len / element).div_ceil(ranks) * element;
    move |rank| len.min(rank * width)..len.min((rank + 1) * width)
}
