//! Linear allreduce: a linear reduce to rank 0, and a linear broadcast from it.
//!
//! Cost: `(p - 1) (2α + 2nβ + nγ)`.
//!
//! ```text
//! 3 ranks   1→0  2→0,  then 0→1  0→2
//! ```

use crate::algorithms::{bcast, reduce};
use crate::{Operands, Team};

pub(super) async fn linear(team: &Team<'_>, operands: &Operands) {
    reduce::linear(team, operands, 0).await;
    bcast::linear(team, &operands.recv, 0).await;
}
