//! Sparbit allgather: `p` binomial broadcasts at once, one from each rank. The distance halves as the
//! data doubles, so most bytes go to near neighbours, which often share a host.
//!
//! Cost: `lg p` rounds and `(p - 1)/p nβ`. Each block is a message of its own.
//!
//! ```text
//! 5 ranks, what rank 0 gets   round 1, from 1   [1]
//!                             round 2, from 3   [3]
//!                             round 3, from 4   [4] [2]
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Blocks, powers_of_two};
use crate::{Team, Transfers};

pub(super) async fn sparbit(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    super::keep_own_block(team, send, &recv);
    for distance in powers_of_two(team.size()).rev() {
        let (to, from) = (team.ahead(distance), team.behind(distance));
        let mut round = Transfers::default();
        for travelled in (0..team.size() - distance).step_by(2 * distance) {
            round.push(team.irecv(from, &recv.block(team.behind(travelled + distance))));
            round.push(team.isend(to, &recv.block(team.behind(travelled))));
        }
        round.finish().await;
    }
}
