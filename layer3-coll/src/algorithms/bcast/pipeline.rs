//! Pipelined broadcast: the ranks form one line, and the segments follow each other down it.
//!
//! Cost, in `s` segments: `(p + s - 2) (α + nβ / s)`, which nears `nβ` as `s` grows past `p`.
//!
//! ```text
//! 4 ranks, segments a b   step 1   0→1 a
//!                         step 2   0→1 b   1→2 a
//!                         step 3           1→2 b   2→3 a
//!                         step 4                   2→3 b
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::{Rooted, Tree};

pub(super) async fn pipeline(team: &Team<'_>, data: &Buffer, root: usize, segment: usize) {
    let tree = Tree::chains(Rooted::new(team, root), 1);
    super::down_the_tree(team, data, tree, segment).await;
}
