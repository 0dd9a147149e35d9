//! Linear scatter: the root sends to one rank after another, `0→1`, then `0→2`, then `0→3`.
//!
//! Cost: `(p - 1) α + (p - 1)/p nβ`.

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::Blocks;

pub(super) async fn linear(team: &Team<'_>, send: Blocks<'_>, recv: Option<&Buffer>, root: usize) {
    if team.rank() != root {
        return team.recv(root, super::share(recv)).await;
    }
    for to in team.others() {
        team.send(to, &send.block(to)).await;
    }
    if let Some(recv) = recv {
        team.copy(&send.block(root), recv);
    }
}
