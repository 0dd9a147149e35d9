//! Linear all-to-all: every transfer starts at once. Each rank begins with its own neighbour, so that
//! they do not all send to rank 0 first.
//!
//! Cost: at most `(p - 1) α + (p - 1)/p nβ`, with `2 (p - 1)` requests open on each rank.
//!
//! ```text
//! 3 ranks   0→1  0→2  1→2  1→0  2→0  2→1
//! ```

use std::ops::Range;

use crate::algorithms::shape::Blocks;
use crate::{Team, Transfers};

pub(super) async fn linear(team: &Team<'_>, send: Blocks<'_>, recv: Blocks<'_>) {
    let mut transfers = start_steps(team, &send, &recv, 1..team.size());
    team.copy(&send.block(team.rank()), &recv.block(team.rank()));
    transfers.finish().await;
}

/// Starts sending to the ranks that are `steps` ahead, and receiving from those as far behind.
pub(super) fn start_steps<'a>(
    team: &'a Team,
    send: &Blocks,
    recv: &Blocks,
    steps: Range<usize>,
) -> Transfers<'a> {
    let mut transfers = Transfers::default();
    for step in steps {
        let (to, from) = (team.ahead(step), team.behind(step));
        transfers.push(team.isend(to, &send.block(to)));
        transfers.push(team.irecv(from, &recv.block(from)));
    }
    transfers
}
