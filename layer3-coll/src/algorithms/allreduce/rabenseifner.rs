//! Rabenseifner's allreduce: recursive halving leaves each rank with one finished piece, and
//! recursive doubling retraces the steps to give every piece to everyone.
//!
//! Cost: `2 lg p α + (p - 1)/p n (2β + γ)` for a power of two, and `2α + n (2β + γ)` more otherwise.
//!
//! ```text
//! 4 ranks, pieces a b c d   halve    0↔1  2↔3   0 and 2 keep ab, 1 and 3 keep cd
//!                           halve    0↔2  1↔3   0 has a, 2 has b, 1 has c, 3 has d
//!                           double   0↔2  1↔3   0 and 2 have ab, 1 and 3 have cd
//!                           double   0↔1  2↔3   all have abcd
//! ```

use crate::algorithms::shape::{Cuts, Fold, Partial, powers_of_two};
use crate::{Operands, Team};

// ANCHOR: algorithm
pub(super) async fn rabenseifner(team: &Team<'_>, operands @ Operands { recv, op, .. }: &Operands) {
    let fold = Fold::new(team);
    let cuts = Cuts::even(recv.len(), fold.size, op.element_size());
    let mut partial = Partial::new(team, op, operands.input(), recv);
    if let Some(me) = fold.enter(team, &mut partial).await {
        let distances = || powers_of_two(fold.size);
        let mut first = partial.halve((fold, me), distances(), |pieces| cuts.bytes(pieces)).await;
        partial.settle();
        for (distance, count) in distances().rev().zip(distances()) {
            let partner = fold.rank(me ^ distance);
            let run_from = |first: usize| cuts.span(recv, first..first + count);
            team.sendrecv(partner, &run_from(first), partner, &run_from(first ^ count)).await;
            first &= !count;
        }
    }
    fold.leave(team, recv).await;
}
// ANCHOR_END: algorithm
