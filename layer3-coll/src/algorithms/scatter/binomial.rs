//! Binomial tree scatter: a rank gets its whole subtree's blocks as one message, and deals them out.
//!
//! Cost: `lg p α + (p - 1)/p nβ`.
//!
//! ```text
//! 6 ranks   round 1   0→4 [4 5]
//!           round 2   0→2 [2 3]
//!           round 3   0→1 [1]   2→3 [3]   4→5 [5]
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Rooted, rotate};
use crate::{Team, wait_all};

pub(super) async fn binomial(team: &Team<'_>, send: &Buffer, recv: Option<&Buffer>, root: usize) {
    let ring = Rooted::new(team, root);
    let block = if ring.me == 0 { send.len() / ring.size } else { super::share(recv).len() };
    let count = ring.subtree(ring.me).len();

    // The blocks are held in order of place, which is rank order only if the root is 0.
    let held = match ring.binomial_parent() {
        Some(parent) if count == 1 => return team.recv(parent, super::share(recv)).await,
        Some(parent) => {
            let held = team.scratch(count * block);
            team.recv(parent, &held).await;
            held
        }
        None if root == 0 => send.clone(),
        None => {
            let held = team.scratch(send.len());
            rotate(team, send, &held, send.len() - root * block);
            held
        }
    };
    let share_of = |child| held.slice(ring.subtree_bytes(child, block));
    let children = ring.binomial_children().rev();
    wait_all(children.map(|child| team.isend(ring.rank(child), &share_of(child)))).await;
    if let Some(recv) = recv {
        team.copy(&held.slice(0..block), recv);
    }
}
