//! Binomial tree broadcast: in each round, every rank that has the data sends it to one that has not.
//!
//! Cost: `lg p (α + nβ)`. No broadcast takes fewer rounds, but each round moves all `n` bytes.
//!
//! ```text
//! 7 ranks   round 1   0→4
//!           round 2   0→2  4→6
//!           round 3   0→1  2→3  4→5
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Rooted, segments};
use crate::{Team, wait_all};

// ANCHOR: algorithm
pub async fn binomial(team: &Team<'_>, data: &Buffer, root: usize, segment: usize) {
    let ring = Rooted::new(team, root);
    for piece in segments(data.len(), segment, 1).map(|bytes| data.slice(bytes)) {
        if let Some(parent) = ring.binomial_parent() {
            team.recv(parent, &piece).await;
        }
        // The farthest child comes first, because it has the most ranks to serve.
        let children = ring.binomial_children().rev();
        wait_all(children.map(|child| team.isend(ring.rank(child), &piece))).await;
    }
}
// ANCHOR_END: algorithm
