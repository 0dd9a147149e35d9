//! Binary tree reduce. A subtree's ranks are not consecutive, so the operator must commute.
//!
//! Cost, in `s` segments: about `2 (lg p + s - 1) (α + n (β + γ) / s)`.
//!
//! ```text
//! 7 ranks   3→1  4→1  5→2  6→2,  then 1→0  2→0     gives (0 (1 3 4) (2 5 6))
//! ```

use crate::algorithms::shape::Tree;
use crate::{Operands, Team};

pub(super) async fn binary(team: &Team<'_>, operands: &Operands, root: usize, segment: usize) {
    super::up_any_shape(team, operands, root, segment, Tree::binary).await;
}
