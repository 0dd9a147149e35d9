//! Pairwise reduce-scatter: each rank sends every other its part of that rank's share, and nothing is
//! passed on. The parts arrive in ring order, so the operator must commute.
//!
//! Cost: `(p - 1) α + (p - 1)/p n (β + γ)`, for any `p`.
//!
//! ```text
//! 3 ranks, shares a b c   step 1   0→1 b   1→2 c   2→0 a
//!                         step 2   0→2 c   1→0 a   2→1 b
//! ```

use crate::algorithms::shape::{Cuts, Partial, settle};
use crate::{Operands, Team};

pub(super) async fn pairwise(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let part_of = |share| shares.block(operands.input(), share);
    let (mine, home) = (part_of(team.rank()), super::own_share(team, operands, &shares));
    // In place, `home` holds parts that have yet to be sent.
    let store = if operands.send.is_some() { &home } else { &mine };
    let mut partial = Partial::new(team, &operands.op, &mine, store);
    for step in 1..team.size() {
        let sending = team.isend(team.ahead(step), &part_of(team.ahead(step)));
        partial.absorb(team.behind(step)).await;
        sending.await;
    }
    settle(partial.value(), &home);
}
