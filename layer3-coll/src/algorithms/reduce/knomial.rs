//! K-nomial tree reduce: in each round, one rank in `k` collects from the other `k - 1`.
//!
//! Cost: `log_k p (α + (k - 1) n (β + γ))` on a network that overlaps the latencies.
//!
//! ```text
//! 9 ranks, k = 3   round 1   1→0  2→0  4→3  5→3  7→6  8→6
//!                  round 2   3→0  6→0
//! ```

use crate::algorithms::shape::Tree;
use crate::{Operands, Team};

pub(super) async fn knomial(
    team: &Team<'_>,
    operands: &Operands,
    root: usize,
    segment: usize,
    k: usize,
) {
    super::up_any_shape(team, operands, root, segment, |ring| Tree::knomial(ring, k)).await;
}
