//! Pipelined reduce: the segments follow each other up one line, and each rank adds its own part.
//!
//! Cost, in `s` segments: `(p + s - 2) (α + n (β + γ) / s)`.
//!
//! ```text
//! 3 ranks, segments a b   step 1   2→1 a
//!                         step 2   2→1 b   1→0 a
//!                         step 3           1→0 b
//! ```

use crate::algorithms::shape::Tree;
use crate::{Operands, Team};

pub(super) async fn pipeline(team: &Team<'_>, operands: &Operands, root: usize, segment: usize) {
    super::up_any_shape(team, operands, root, segment, |ring| Tree::chains(ring, 1)).await;
}
