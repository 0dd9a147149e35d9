//! Bruck's allgather: a rank keeps the blocks in a list that starts with its own. In each round it
//! appends the list of the rank just past the end of its own, and at last it rotates the list.
//!
//! Cost: `lg p α + (p - 1)/p nβ`, for any `p`. With `k - 1` lists a round, there are `log_k p` rounds.
//!
//! ```text
//! 5 ranks, rank 1's list   start              [1]
//!                          round 1, from 2    [1 2]
//!                          round 2, from 3    [1 2 3 4]
//!                          round 3, from 0    [1 2 3 4 0]
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Blocks, rotate};
use crate::{Team, Transfers};

pub async fn bruck(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>, k: usize) {
    let (rank, size) = (team.rank(), team.size());
    let all = recv.end_to_end(team);
    let list = team.scratch(all.whole.len());
    let entries = |first: usize, count: usize| {
        list.slice(all.bytes_round(rank, first, size)..all.bytes_round(rank, first + count, size))
    };
    team.copy(&super::own_block(team, send, &recv), &entries(0, 1));
    let mut held = 1;
    while held < size {
        let mut round = Transfers::default();
        for distance in (held..size).step_by(held).take(k - 1) {
            let count = held.min(size - distance);
            round.push(team.isend(team.behind(distance), &entries(0, count)));
            round.push(team.irecv(team.ahead(distance), &entries(distance, count)));
        }
        round.finish().await;
        held = held.saturating_mul(k);
    }
    rotate(team, &list, &all.whole, all.bytes_round(0, rank, size));
    all.deliver(team);
}
