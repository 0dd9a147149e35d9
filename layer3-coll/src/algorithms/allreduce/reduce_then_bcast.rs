//! Allreduce as a binomial reduce and a binomial broadcast, which Open MPI calls `nonoverlapping`.
//!
//! Cost: `lg p (2α + 2nβ + nγ)`.
//!
//! ```text
//! 4 ranks   1→0  3→2,  then 2→0,  then 0→2,  then 0→1  2→3
//! ```

use crate::algorithms::{bcast, reduce};
use crate::{Operands, Team};

pub(super) async fn reduce_then_bcast(team: &Team<'_>, operands: &Operands) {
    reduce::binomial(team, operands, 0, 0).await;
    bcast::binomial(team, &operands.recv, 0, 0).await;
}
