//! Binomial tree reduce: each round halves the ranks that still hold something. It follows the
//! [fixed order](crate::order), whichever rank is the root.
//!
//! Cost: `lg p (α + nβ + nγ)`.
//!
//! ```text
//! 7 ranks   round 1   1→0  3→2  5→4
//!           round 2   2→0  6→4
//!           round 3   4→0                 gives (((0 1) (2 3)) ((4 5) 6))
//! ```

use crate::algorithms::shape::Tree;
use crate::{Operands, Team};

pub async fn binomial(team: &Team<'_>, operands: &Operands, root: usize, segment: usize) {
    let tree = Tree::in_fixed_order(team, root);
    super::up_the_tree(team, operands, &tree, (root, root), segment).await;
}
