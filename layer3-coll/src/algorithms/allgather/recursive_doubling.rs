//! Recursive doubling allgather, for a power of two: partners swap all the blocks that they have.
//!
//! Cost: `lg p α + (p - 1)/p nβ`.
//!
//! ```text
//! 4 ranks   round 1   0↔1  2↔3    0 and 1 have [0 1], 2 and 3 have [2 3]
//!           round 2   0↔2  1↔3    all have [0 1 2 3]
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::{Blocks, powers_of_two};

pub(super) async fn recursive_doubling(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    let all = super::collection(team, send, &recv);
    for distance in powers_of_two(team.size()) {
        let held_by = |rank: usize| {
            let first = rank & !(distance - 1);
            all.span(first..first + distance)
        };
        let partner = team.rank() ^ distance;
        team.sendrecv(partner, &held_by(team.rank()), partner, &held_by(partner)).await;
    }
    all.deliver(team);
}
