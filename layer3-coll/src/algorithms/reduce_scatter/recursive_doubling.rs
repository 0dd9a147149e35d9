//! Recursive doubling reduce-scatter, for short vectors and any operator: as in the allreduce, but a
//! rank leaves out the shares of the ranks that it has already heard from.
//!
//! Cost: `2 lg p α + n (lg p - (p - 1)/p) (β + γ)`. The shares on either side of the gap travel apart.
//!
//! ```text
//! 4 ranks, shares a b c d   round 1   0→1 bcd   1→0 a, cd   2→3 ab, d   3→2 abc
//!                           round 2   0→2 cd    1→3 cd      2→0 ab      3→1 ab
//! ```

use crate::algorithms::shape::{Cuts, Fold, Partial, powers_of_two};
use crate::{Operands, Team};

pub(super) async fn recursive_doubling(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let (fold, len) = (Fold::new(team), operands.input().len());
    let store = team.scratch(len);
    let mut partial = Partial::new(team, &operands.op, operands.input(), &store);
    if let Some(me) = fold.enter(team, &mut partial).await {
        partial.settle();
        for distance in powers_of_two(fold.size) {
            let [my_gap, their_gap] = [me, me ^ distance].map(|vrank| {
                let first = vrank & !(distance - 1);
                shares.bytes(fold.ranks(first..first + distance))
            });
            let partner = fold.rank(me ^ distance);
            partial.exchange(partner, 0..my_gap.start, 0..their_gap.start).await;
            partial.exchange(partner, my_gap.end..len, their_gap.end..len).await;
        }
    }
    super::hand_out(team, operands, &shares, partial.value(), |vrank| vrank).await;
}
