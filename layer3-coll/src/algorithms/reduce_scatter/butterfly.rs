//! Butterfly reduce-scatter: recursive halving in which near ranks meet first, which keeps the ranks
//! in order for any operator. Each share ends on the rank whose number is its own with the bits
//! reversed, and one more exchange takes it home.
//!
//! Cost: `(lg p + 1) α + nβ + (p - 1)/p nγ` for a power of two, and `α + n (β + γ)` more otherwise.
//!
//! ```text
//! 4 ranks, shares a b c d   round 1   0↔1  2↔3    0 and 2 keep ab, 1 and 3 keep cd
//!                           round 2   0↔2  1↔3    0 has a, 2 has b, 1 has c, 3 has d
//!                           home      1↔2
//! ```

use crate::algorithms::shape::{Cuts, Fold, Partial, powers_of_two};
use crate::{Operands, Team};

pub(super) async fn butterfly(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let (fold, store) = (Fold::new(team), team.scratch(operands.input().len()));
    let mut partial = Partial::new(team, &operands.op, operands.input(), &store);
    if let Some(me) = fold.enter(team, &mut partial).await {
        let near_to_far = powers_of_two(fold.size);
        partial.halve((fold, me), near_to_far, |vranks| shares.bytes(fold.ranks(vranks))).await;
    }
    super::hand_out(team, operands, &shares, partial.value(), |vrank| fold.bit_reversed(vrank))
        .await;
}
