//! The barrier of two ranks: one exchange, `0↔1`.
//!
//! Cost: `α`.

use glass_pml::Buffer;

use crate::Team;

pub(super) async fn two_proc(team: &Team<'_>) {
    let (other, nothing) = (1 - team.rank(), Buffer::empty());
    team.sendrecv(other, &nothing, other, &nothing).await;
}
