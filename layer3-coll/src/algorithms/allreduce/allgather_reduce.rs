//! Allreduce as an allgather: every rank gets every input, and combines them all by itself.
//!
//! Cost: `lg p α + (p - 1) n (β + γ)`, for any `p`, and `p n` bytes of memory.
//!
//! With 3 ranks, each holds inputs 0, 1 and 2 after two rounds, and works out `((0 1) 2)`.

use crate::algorithms::allgather;
use crate::algorithms::shape::Blocks;
use crate::order::Order;
use crate::{Operands, Team};

pub(super) async fn allgather_reduce(
    team: &Team<'_>,
    operands @ Operands { recv, op, .. }: &Operands,
) {
    let all = team.scratch(recv.len() * team.size());
    let inputs = || Blocks::even(&all, team.size());
    allgather::bruck(team, Some(operands.input()), inputs(), 2).await;
    Order::reduction(team.size()).evaluate(team, op, |rank| inputs().block(rank), recv);
}
