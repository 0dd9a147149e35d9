//! Pairwise allreduce: a pairwise reduce-scatter, and a ring allgather. It moves as few bytes as the
//! ring and keeps the [fixed order](crate::order), but each rank talks to every other.
//!
//! Cost, in `s` stretches: about `2 s (p - 1) α + (p - 1)/p n (2β + γ)`, for any `p`.
//!
//! ```text
//! 3 ranks, pieces a b c   combine    0→1 b   1→2 c   2→0 a
//!                         combine    0→2 c   1→0 a   2→1 b    0 has a, 1 has b, 2 has c
//!                         hand out   0→1 a   1→2 b   2→0 c
//!                         hand out   0→1 c   1→2 a   2→0 b
//! ```

use crate::algorithms::shape::{Blocks, Cuts};
use crate::algorithms::{allgather, reduce_scatter};
use crate::{Operands, Team};

pub(super) async fn pairwise(team: &Team<'_>, operands: &Operands, segment: usize) {
    for stretch in super::stretches(team, operands, segment) {
        let cuts = Cuts::even(stretch.recv.len(), team.size(), stretch.op.element_size());
        let own_piece = cuts.block(&stretch.recv, team.rank());
        reduce_scatter::exchange_parts(team, &stretch, &cuts, &own_piece).await;
        allgather::ring(team, None, Blocks::Cut(&stretch.recv, cuts)).await;
    }
}
