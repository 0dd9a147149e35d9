//! Recursive halving reduce-scatter: a rank gives its partner the half of the shares that lies on the
//! partner's side, and combines the other half. Far ranks meet first, so the operator must commute.
//!
//! Cost: `lg p α + (p - 1)/p n (β + γ)` for a power of two, and about `2α + n (β + γ)` more otherwise.
//!
//! ```text
//! 4 ranks, shares a b c d   round 1   0↔2  1↔3    0 and 1 keep ab, 2 and 3 keep cd
//!                           round 2   0↔1  2↔3    0 has a, 1 has b, 2 has c, 3 has d
//! ```

use crate::algorithms::shape::{Cuts, Fold, Partial, powers_of_two};
use crate::{Operands, Team};

pub(super) async fn recursive_halving(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let (fold, store) = (Fold::new(team), team.scratch(operands.input().len()));
    let mut partial = Partial::new(team, &operands.op, operands.input(), &store);
    if let Some(me) = fold.enter(team, &mut partial).await {
        let far_to_near = powers_of_two(fold.size).rev();
        partial.halve((fold, me), far_to_near, |vranks| shares.bytes(fold.ranks(vranks))).await;
    }
    super::hand_out(team, operands, &shares, partial.value(), |vrank| vrank).await;
}
