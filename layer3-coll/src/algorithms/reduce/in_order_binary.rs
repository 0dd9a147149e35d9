//! In-order binary tree reduce: each subtree has consecutive ranks, so any operator will do.
//!
//! Cost, in `s` segments: about `2 (lg p + s - 1) (α + n (β + γ) / s)`.
//!
//! ```text
//! 7 ranks   2→1  3→1  5→4  6→4,  then 1→0  4→0     gives (0 (1 2 3) (4 5 6))
//! ```

use crate::algorithms::shape::Tree;
use crate::{Operands, Team};

pub(super) async fn in_order_binary(
    team: &Team<'_>,
    operands: &Operands,
    root: usize,
    segment: usize,
) {
    super::up_any_shape(team, operands, root, segment, Tree::in_order_binary).await;
}
