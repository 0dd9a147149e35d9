//! Broadcast as a scatter and a ring allgather: each rank gets one piece of the data, and then the
//! pieces go round, so that a rank talks only to its neighbours.
//!
//! Cost: `(lg p + p - 1) α + 2 (p - 1)/p nβ`.
//!
//! ```text
//! 3 ranks, pieces a b c   scatter   0→2 c,  then 0→1 b
//!                         step 1    0→1 a   1→2 b
//!                         step 2    0→1 c   1→2 a
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Cuts, Rooted};
use crate::{Team, wait_all};

pub(super) async fn scatter_allgather_ring(team: &Team<'_>, data: &Buffer, root: usize) {
    let ring @ Rooted { me, size, .. } = Rooted::new(team, root);
    let cuts = Cuts::even(data.len(), size, 1);
    super::scatter_pieces(team, data, ring, &cuts).await;

    let (left, right) = (team.behind(1), team.ahead(1));
    let piece_behind = |steps: usize| cuts.block(data, (me + size - steps) % size);
    for step in 1..size {
        // The root has everything, and its buffer may be read-only.
        let receiving = (me != 0).then(|| team.irecv(left, &piece_behind(step)));
        let sending = (right != root).then(|| team.isend(right, &piece_behind(step - 1)));
        wait_all(receiving.into_iter().chain(sending)).await;
    }
}
