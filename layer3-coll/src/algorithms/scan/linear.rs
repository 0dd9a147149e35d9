//! Linear scan: the running total goes down the line, and each rank adds its input. Beyond
//! three ranks, that is not the [fixed order](crate::order).
//!
//! Cost: `(p - 1) (α + nβ + nγ)`.
//!
//! ```text
//! 4 ranks   0→1 (0),  then 1→2 (0 1),  then 2→3 (0 1 2)
//! ```

use super::Kind;
use crate::algorithms::shape::settle;
use crate::{Operands, Team};

pub(super) async fn linear(team: &Team<'_>, operands: &Operands, kind: Kind) {
    let rank = team.rank();
    let total = match kind {
        Kind::Inclusive => operands.recv.clone(),
        Kind::Exclusive => team.scratch(operands.input().len()),
    };
    settle(operands.input(), &total);
    if rank > 0 {
        let below = match kind {
            Kind::Inclusive => team.scratch(total.len()),
            Kind::Exclusive => operands.recv.clone(),
        };
        team.recv(rank - 1, &below).await;
        operands.op.apply(&below, &total);
    }
    if rank + 1 < team.size() {
        team.send(rank + 1, &total).await;
    }
}
