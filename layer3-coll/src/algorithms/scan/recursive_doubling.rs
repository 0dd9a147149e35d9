//! Recursive doubling scan: in each round, a rank sends its total `distance` ranks up, and so doubles
//! the stretch of ranks that the receiver's total covers.
//!
//! Cost: `lg p (α + nβ + nγ)`, and as much `γ` again for an exclusive scan.
//!
//! ```text
//! 5 ranks, rank 4's total   round 1, from 3   (3 4)
//!                           round 2, from 2   (1 2 3 4)
//!                           round 3, from 0   (0 1 2 3 4)
//! ```

use super::Kind;
use crate::algorithms::shape::powers_of_two;
use crate::{Operands, Team, wait_all};

pub(super) async fn recursive_doubling(team: &Team<'_>, operands: &Operands, kind: Kind) {
    let (rank, total) = (team.rank(), super::running_total(team, operands, kind));
    let below = team.scratch(total.len());
    for distance in powers_of_two(team.size()) {
        let sending = (rank + distance < team.size()).then(|| team.isend(rank + distance, &total));
        let receiving = (rank >= distance).then(|| team.irecv(rank - distance, &below));
        wait_all(sending.into_iter().chain(receiving)).await;
        if rank >= distance {
            operands.op.apply(&below, &total);
            match kind {
                Kind::Inclusive => {}
                Kind::Exclusive if distance == 1 => team.copy(&below, &operands.recv),
                Kind::Exclusive => operands.op.apply(&below, &operands.recv),
            }
        }
    }
}
