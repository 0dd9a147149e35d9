//! Neighbour exchange allgather, for an even number of ranks. Pairs of ranks pool their blocks. Then a
//! rank turns left and right by turns, and passes on the pair of blocks that it got last.
//!
//! Cost: `p/2 α + (p - 1)/p nβ`: half the steps of the ring.
//!
//! ```text
//! 6 ranks   pool     0↔1  2↔3  4↔5
//!           step 1   1↔2  3↔4  5↔0    rank 0 gets [4 5]
//!           step 2   0↔1  2↔3  4↔5    rank 0 gets [2 3]
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::Blocks;

pub(super) async fn neighbor_exchange(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    let all = super::collection(team, send, &recv);
    let (rank, first_partner) = (team.rank(), team.rank() ^ 1);
    team.sendrecv(
        first_partner,
        &all.span(rank..rank + 1),
        first_partner,
        &all.span(first_partner..first_partner + 1),
    )
    .await;

    let pair_of = |rank: usize| all.span(rank & !1..(rank | 1) + 1);
    let mut outgoing = pair_of(rank);
    for step in 1..team.size() / 2 {
        let turns_right = (rank + step).is_multiple_of(2);
        let towards = if turns_right { Team::ahead } else { Team::behind };
        let (partner, incoming) = (towards(team, 1), pair_of(towards(team, 2 * step.div_ceil(2))));
        team.sendrecv(partner, &outgoing, partner, &incoming).await;
        outgoing = incoming;
    }
    all.deliver(team);
}
