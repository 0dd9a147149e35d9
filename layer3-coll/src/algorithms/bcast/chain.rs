//! Chain broadcast: the root feeds `k` pipelines.
//!
//! Cost, in `s` segments: about `(k s + p / k) (α + nβ / s)`.
//!
//! ```text
//! 7 ranks, 2 chains   0→1→2→3
//!                     0→4→5→6
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::{Rooted, Tree};

pub(super) async fn chain(
    team: &Team<'_>,
    data: &Buffer,
    root: usize,
    segment: usize,
    chains: usize,
) {
    let tree = Tree::chains(Rooted::new(team, root), chains);
    super::down_the_tree(team, data, tree, segment).await;
}
