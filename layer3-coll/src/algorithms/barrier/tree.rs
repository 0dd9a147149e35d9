//! Tree barrier: arrivals go up a binomial tree, and the release comes down it.
//!
//! Cost: `2 lg p α`. That is twice the rounds of dissemination, but `2 (p - 1)` messages in all
//! where dissemination sends `p lg p`.
//!
//! ```text
//! 6 ranks   up     1→0  3→2  5→4,  then 2→0,  then 4→0
//!           down   0→4,  then 0→2  4→5,  then 0→1  2→3
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::Rooted;
use crate::{Team, wait_all};

pub(super) async fn tree(team: &Team<'_>) {
    let (ring, nothing) = (Rooted::new(team, 0), Buffer::empty());
    wait_all(ring.binomial_children().map(|child| team.irecv(child, &nothing))).await;
    if let Some(parent) = ring.binomial_parent() {
        team.sendrecv(parent, &nothing, parent, &nothing).await;
    }
    wait_all(ring.binomial_children().rev().map(|child| team.isend(child, &nothing))).await;
}
