//! Allgather as a linear gather to rank 0 and a binomial broadcast. Open MPI calls it `linear`, and
//! for the v form `default`.
//!
//! Cost: `(p - 1) α + (p - 1)/p nβ + lg p (α + nβ)`.
//!
//! ```text
//! 4 ranks   1→0  2→0  3→0,  then all four blocks 0→2,  then 0→1  2→3
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::Blocks;
use crate::algorithms::{bcast, gather};

pub(super) async fn gather_then_bcast(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    let all = super::collection(team, send, &recv);
    let own = (team.rank() != 0).then(|| super::own_block(team, send, &recv));
    gather::linear(team, own.as_ref(), all.blocks(), 0).await;
    bcast::binomial(team, &all.whole, 0, 0).await;
    all.deliver(team);
}
