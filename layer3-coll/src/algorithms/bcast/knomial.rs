//! K-nomial tree broadcast: in each round, every rank that has the data sends it to `k - 1` others.
//!
//! Cost: `log_k p (α + (k - 1) nβ)` on a network that overlaps the latencies of one rank's sends.
//!
//! ```text
//! 9 ranks, k = 3   round 1   0→3  0→6
//!                  round 2   0→1  0→2  3→4  3→5  6→7  6→8
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::{Rooted, Tree};

pub(super) async fn knomial(team: &Team<'_>, data: &Buffer, root: usize, segment: usize, k: usize) {
    let tree = Tree::knomial(Rooted::new(team, root), k);
    super::down_the_tree(team, data, tree, segment).await;
}
