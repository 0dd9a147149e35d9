//! Reductions, with the operator reading its operands straight off the board.
//!
//! Every element is combined in rank order, so an operator need not commute, and every rank gets
//! the same bits.

use std::ops::Range;

use glass_pml::Buffer;

use super::board::{Board, Label};
use super::movement::pieces;
use crate::{Operands, Operation, Reduction, Team};

/// Each rank posts its vector, and each combines them all: one wait, but `p` times the arithmetic.
// ANCHOR: allreduce
pub async fn allreduce_whole(team: &Team<'_>, board: &Board, operands: &Operands) {
    let len = operands.input().len();
    let round = board.round(team, Label::new(Operation::Allreduce, len), len);
    round.room().await;
    round.data_of(team.rank()).copy_from(operands.input());
    if round.meet().await {
        fold(team, &operands.op, |rank| round.data_of(rank).slice(0..len), &operands.recv);
    }
}
// ANCHOR_END: allreduce

/// The others post their vectors and go on. The root combines them.
pub async fn reduce_whole(
    team: &Team<'_>,
    board: &Board,
    operands: &Operands,
    root: usize,
    step: usize,
) {
    let (input, label) = (operands.input(), Label::new(Operation::Reduce, operands.input().len()));
    for piece in pieces(input.len(), step) {
        let (len, mut own) = (piece.len(), input.slice(piece.clone()));
        let round = board.round(team, label, len);
        // In place, the result would overwrite the root's own operand before its turn came.
        if team.rank() != root || operands.send.is_none() {
            round.room().await;
            round.data_of(team.rank()).copy_from(&own);
            own = round.data_of(team.rank()).slice(0..len);
            round.post();
        }
        if team.rank() == root && round.hear_from_all().await {
            let operand = |rank| match rank == root {
                true => own.clone(),
                false => round.data_of(rank).slice(0..len),
            };
            fold(team, &operands.op, operand, &operands.recv.slice(piece));
        }
        round.leave();
    }
}

/// Two rounds for each piece. In the first, each rank posts its vector; in the second, it posts the
/// result for its own slice, a `p`th of the piece. Ranks that want the result collect the slices.
pub async fn split(
    team: &Team<'_>,
    board: &Board,
    operands: &Operands,
    root: Option<usize>,
    step: usize,
) {
    let (me, input) = (team.rank(), operands.input());
    let operation = if root.is_some() { Operation::Reduce } else { Operation::Allreduce };
    let label = Label::new(operation, input.len());
    for piece in pieces(input.len(), step) {
        let slice_of = slices(piece.len(), team.size(), operands.op.element_size());
        let (input, mine) = (input.slice(piece.clone()), slice_of(me));

        let offering = board.round(team, label, piece.len());
        offering.room().await;
        for others in [0..mine.start, mine.end..piece.len()] {
            offering.data_of(me).slice(others.clone()).copy_from(&input.slice(others));
        }
        if !offering.meet().await {
            return;
        }

        let answering = board.round(team, label, slice_of(0).len());
        answering.room().await;
        let answer_of = |rank| answering.data_of(rank).slice(0..slice_of(rank).len());
        let operand = |rank| match rank == me {
            true => input.slice(mine.clone()),
            false => offering.data_of(rank).slice(mine.clone()),
        };
        fold(team, &operands.op, operand, &answer_of(me));
        let meeting = answering.meet();
        let result = root.is_none_or(|root| root == me).then(|| operands.recv.slice(piece));
        let collect = |rank| {
            result.as_ref().inspect(|all| all.slice(slice_of(rank)).copy_from(&answer_of(rank)));
        };
        collect(me);
        meeting.await;
        team.others().for_each(collect);
    }
}

/// Cuts `len` bytes into a slice for each rank, between elements. The first is the longest.
fn slices(len: usize, ranks: usize, element: usize) -> impl Fn(usize) -> Range<usize> {
    let width = (len / element).div_ceil(ranks) * element;
    move |rank| len.min(rank * width)..len.min((rank + 1) * width)
}

/// `result = x0 op (x1 op (… xp-1))`. From the right, since an operator overwrites its right operand.
#[inline]
fn fold(team: &Team<'_>, op: &Reduction, operand: impl Fn(usize) -> Buffer, result: &Buffer) {
    let last = team.size() - 1;
    op.combine(&operand(last - 1), &operand(last), result);
    (0..last - 1).rev().for_each(|rank| op.apply(&operand(rank), result));
}
