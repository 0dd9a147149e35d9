//! Binary tree broadcast: a pipeline in which each rank feeds two others.
//!
//! Cost, in `s` segments: about `2 (lg p + s - 1) (α + nβ / s)`, which nears `2nβ`.
//!
//! ```text
//! 7 ranks   0→1  0→2,  then 1→3  1→4  2→5  2→6
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::{Rooted, Tree};

pub(super) async fn binary_tree(team: &Team<'_>, data: &Buffer, root: usize, segment: usize) {
    let tree = Tree::binary(Rooted::new(team, root));
    super::down_the_tree(team, data, tree, segment).await;
}
