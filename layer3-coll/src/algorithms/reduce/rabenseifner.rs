//! Rabenseifner's reduce: recursive halving leaves each rank with one finished piece, and a binomial
//! gather takes the pieces to the root. All ranks share the combining.
//!
//! Cost: `2 lg p α + (p - 1)/p n (2β + γ)` for a power of two, and `α + n (β + γ)` more otherwise.
//!
//! ```text
//! 4 ranks, pieces a b c d   halve    0↔1  2↔3   0 and 2 keep ab, 1 and 3 keep cd
//!                           halve    0↔2  1↔3   0 has a, 2 has b, 1 has c, 3 has d
//!                           gather   2→0 b  3→1 d,  then 1→0 cd
//! ```

use crate::algorithms::shape::{Cuts, Fold, Partial, powers_of_two};
use crate::{Operands, Team};

pub(super) async fn rabenseifner(team: &Team<'_>, operands: &Operands, root: usize) {
    let (input, fold) = (operands.input(), Fold::new(team));
    let store = if team.rank() == root { operands.recv.clone() } else { team.scratch(input.len()) };
    let cuts = Cuts::even(input.len(), fold.size, operands.op.element_size());
    let collector = fold.virtual_rank(root);

    let mut partial = Partial::new(team, &operands.op, input, &store);
    if let Some(me) = fold.enter(team, &mut partial).await {
        let distances = || powers_of_two(fold.size);
        let mut first = partial.halve((fold, me), distances(), |pieces| cuts.bytes(pieces)).await;
        partial.settle();
        for (distance, count) in distances().rev().zip(distances()) {
            let run_from = |first: usize| cuts.span(&store, first..first + count);
            if (me ^ collector) & distance != 0 {
                return team.send(fold.rank(me ^ distance), &run_from(first)).await;
            }
            team.recv(fold.rank(me ^ distance), &run_from(first ^ count)).await;
            first &= !count;
        }
    }
    // The root may be a rank that sat out.
    if fold.rank(collector) != root && fold.virtual_rank(team.rank()) == collector {
        fold.leave(team, &store).await;
    }
}
