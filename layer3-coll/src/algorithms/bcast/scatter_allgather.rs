//! Broadcast as a scatter and an allgather (van de Geijn): each rank gets one piece of the data, and
//! then the ranks pool their pieces, doubling what they hold in each round.
//!
//! Cost: `(3 lg p - 1) α + 2 (p - 1)/p nβ`, since a run of pieces that wraps around is two messages.
//!
//! ```text
//! 4 ranks, pieces a b c d   scatter   0→2 cd,  then 0→1 b  2→3 d
//!                           round 1   2→1 c   3→2 d   0→3 a
//!                           round 2   3→1 da  0→2 ab  1→3 bc
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Cuts, Rooted, powers_of_two};
use crate::{Team, Transfers};

pub(super) async fn scatter_allgather(team: &Team<'_>, data: &Buffer, root: usize) {
    let ring @ Rooted { me, size, .. } = Rooted::new(team, root);
    let cuts = &Cuts::even(data.len(), size, 1);
    super::scatter_pieces(team, data, ring, cuts).await;

    for distance in powers_of_two(size) {
        // A run of pieces that goes past the last one continues with the first.
        let run_from = |first: usize| {
            let end = first + distance.min(size - distance);
            let parts = [first..end.min(size), 0..end.saturating_sub(size)];
            parts.into_iter().filter(|part| !part.is_empty()).map(|part| cuts.span(data, part))
        };
        let (to, from) = (team.behind(distance), team.ahead(distance));
        let mut round = Transfers::default();
        // The root has everything, and its buffer may be read-only.
        if me != 0 {
            round.extend(run_from((me + distance) % size).map(|part| team.irecv(from, &part)));
        }
        if to != root {
            round.extend(run_from(me).map(|part| team.isend(to, &part)));
        }
        round.finish().await;
    }
}
