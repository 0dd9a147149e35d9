//! Pairwise reduce-scatter: each rank sends every other its part of that rank's share, and nothing is
//! passed on. So one rank sees all the parts of a share, and keeps the [fixed order](crate::order).
//!
//! Cost: `(p - 1) α + (p - 1)/p n (β + γ)`, for any `p`, and up to as much `γ` again, because the ranks
//! finish their subtrees in different steps.
//!
//! ```text
//! 3 ranks, shares a b c   step 1   0→1 b   1→2 c   2→0 a
//!                         step 2   0→2 c   1→0 a   2→1 b
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Cuts, Subtotals, settle};
use crate::{Operands, Team};

pub(super) async fn pairwise(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let own_share = super::own_share(team, operands, &shares);
    let result = match operands.send {
        Some(_) => own_share.clone(),
        // In place, `own_share` may overlap this rank's part without being the same memory.
        None => shares.block(&operands.recv, team.rank()),
    };
    exchange_parts(team, operands, &shares, &result).await;
    settle(&result, &own_share);
}

/// Leaves this rank's share in `result`, which in place must be where its own part is.
pub async fn exchange_parts(team: &Team<'_>, operands: &Operands, shares: &Cuts, result: &Buffer) {
    let part_of = |share| shares.block(operands.input(), share);
    let mut subtotals = Subtotals::new(team, &operands.op, result);
    subtotals.add(team.rank(), part_of(team.rank()));
    for step in 1..team.size() {
        let (to, from) = (team.ahead(step), team.behind(step));
        let is_result_free = step + 1 == team.size() && operands.send.is_some();
        let theirs = if is_result_free { result.clone() } else { team.scratch(result.len()) };
        team.sendrecv(to, &part_of(to), from, &theirs).await;
        subtotals.add(from, theirs);
    }
}
