//! Recursive doubling scan: ranks swap the totals of ever larger subtrees, as in the allreduce, and
//! each adds to its result those that come from below. That is the [fixed order](crate::order).
//!
//! Cost: `lg p (α + nβ + 2nγ)`.
//!
//! ```text
//! 7 ranks   round 1   0↔1  2↔3  4↔5
//!           round 2   0↔2  1↔3  4→6       rank 6 has ((4 5) 6)
//!           round 3   0→4  1→5  2→6       rank 6 has (((0 1) (2 3)) ((4 5) 6))
//! ```

use std::mem::swap;

use super::Kind;
use crate::algorithms::shape::{powers_of_two, settle};
use crate::{Operands, Team, wait_all};

pub(super) async fn recursive_doubling(
    team: &Team<'_>,
    operands @ Operands { recv, op, .. }: &Operands,
    kind: Kind,
) {
    let (rank, input) = (team.rank(), operands.input());
    let (mut ours, mut theirs) = (team.copy_of(input), team.scratch(input.len()));
    let mut has_result = kind == Kind::Inclusive;
    if has_result {
        settle(input, recv);
    }
    for distance in powers_of_two(team.size()) {
        let partner = rank ^ distance;
        // Only ranks above both subtrees have a use for their joint total.
        let needs_total = (rank | (2 * distance - 1)) + 1 < team.size();
        let sends = needs_total || (rank < partner && partner < team.size());
        let sending = sends.then(|| team.isend(partner, &ours));
        let receiving = (needs_total || partner < rank).then(|| team.irecv(partner, &theirs));
        wait_all(sending.into_iter().chain(receiving)).await;
        if partner < rank {
            if has_result {
                op.apply(&theirs, recv)
            } else {
                recv.copy_from(&theirs)
            }
            has_result = true;
        }
        if needs_total {
            if rank < partner {
                swap(&mut ours, &mut theirs);
            }
            // The lower subtree's total is now in `theirs`.
            op.apply(&theirs, &ours);
        }
    }
}
