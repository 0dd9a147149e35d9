//! Chain reduce: `k` pipelines feed the root.
//!
//! Cost, in `s` segments: about `(k s + p / k) (α + n (β + γ) / s)`.
//!
//! ```text
//! 7 ranks, 2 chains   3→2→1→0
//!                     6→5→4→0
//! ```

use crate::algorithms::shape::Tree;
use crate::{Operands, Team};

pub(super) async fn chain(
    team: &Team<'_>,
    operands: &Operands,
    root: usize,
    segment: usize,
    chains: usize,
) {
    super::up_any_shape(team, operands, root, segment, |ring| Tree::chains(ring, chains)).await;
}
