//! Ring reduce-scatter: each share starts just past its owner and goes round, and every rank on the
//! way adds its part. The shares start at different ranks, so the operator must commute.
//!
//! Cost: `(p - 1) α + (p - 1)/p n (β + γ)`, for any `p`.
//!
//! ```text
//! 3 ranks, shares a b c   step 1   0→1 c   1→2 a   2→0 b
//!                         step 2   0→1 b   1→2 c   2→0 a    0 has a, 1 has b, 2 has c
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Cuts, settle};
use crate::{Operands, Team};

pub(super) async fn ring(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let own_share = super::own_share(team, operands, &shares);
    let room_for = |share: usize| match share == team.rank() && operands.send.is_some() {
        true => own_share.clone(),
        false => team.scratch(shares.bytes(share..share + 1).len()),
    };
    settle(&circulate(team, operands, &shares, room_for).await, &own_share);
}

/// Takes every share round, and returns this rank's. `room_for` says where a share may be worked on.
pub async fn circulate(
    team: &Team<'_>,
    operands: &Operands,
    shares: &Cuts,
    room_for: impl Fn(usize) -> Buffer,
) -> Buffer {
    let (left, right) = (team.behind(1), team.ahead(1));
    let mut outgoing = shares.block(operands.input(), left);
    for share in (2..=team.size()).map(|steps| team.behind(steps)) {
        let (mine, result) = (shares.block(operands.input(), share), room_for(share));
        // In place, `result` may be where `mine` is.
        let theirs =
            if operands.send.is_some() { result.clone() } else { team.scratch(mine.len()) };
        team.sendrecv(right, &outgoing, left, &theirs).await;
        team.combine(&operands.op, &mine, &theirs, &result);
        outgoing = result;
    }
    outgoing
}
