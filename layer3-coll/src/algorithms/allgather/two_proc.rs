//! The allgather of two ranks: one exchange, `0↔1`, during which each copies its own block.
//!
//! Cost: `α + nβ / 2`.

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::Blocks;

pub(super) async fn two_proc(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    let other = 1 - team.rank();
    let sending = team.isend(other, &super::own_block(team, send, &recv));
    let receiving = team.irecv(other, &recv.block(other));
    super::keep_own_block(team, send, &recv);
    receiving.await;
    sending.await;
}
