//! Ring allreduce: each piece of the vector goes round once to be combined, and once more to be
//! handed out. A piece starts at a different rank from the next, so the operator must commute.
//!
//! Cost: `2 (p - 1) α + (p - 1)/p n (2β + γ)`, for any `p`.
//!
//! ```text
//! 3 ranks, pieces a b c   combine    0→1 c   1→2 a   2→0 b
//!                         combine    0→1 b   1→2 c   2→0 a    0 has a, 1 has b, 2 has c
//!                         hand out   0→1 a   1→2 b   2→0 c
//!                         hand out   0→1 c   1→2 a   2→0 b
//! ```

use crate::algorithms::shape::{Blocks, Cuts, settle};
use crate::algorithms::{allgather, reduce_scatter};
use crate::{Operands, Team};

pub(super) async fn ring(team: &Team<'_>, operands @ Operands { recv, op, .. }: &Operands) {
    let cuts = Cuts::even(recv.len(), team.size(), op.element_size());
    let piece_of = |piece| cuts.block(recv, piece);
    let finished = reduce_scatter::circulate(team, operands, &cuts, piece_of).await;
    settle(&finished, &piece_of(team.rank()));
    allgather::ring(team, None, Blocks::Cut(recv, cuts)).await;
}
