//! Binomial tree gather: a rank collects its subtree's blocks, and sends them up as one message.
//!
//! Cost: `lg p α + (p - 1)/p nβ`.
//!
//! ```text
//! 6 ranks   round 1   1→0 [1]   3→2 [3]   5→4 [5]
//!           round 2   2→0 [2 3]
//!           round 3   4→0 [4 5]
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Rooted, rotate};
use crate::{Team, wait_all};

pub(super) async fn binomial(team: &Team<'_>, send: Option<&Buffer>, recv: &Buffer, root: usize) {
    let ring = Rooted::new(team, root);
    let block = if ring.me == 0 { recv.len() / ring.size } else { super::contribution(send).len() };
    let count = ring.subtree(ring.me).len();
    if let (Some(parent), 1) = (ring.binomial_parent(), count) {
        return team.send(parent, super::contribution(send)).await;
    }

    // The blocks are held in order of place, which is rank order only if the root is 0.
    let is_final = ring.me == 0 && root == 0;
    let held = if is_final { recv.clone() } else { team.scratch(count * block) };
    match send {
        Some(send) => team.copy(send, &held.slice(0..block)),
        None if is_final => {}
        None => team.copy(&recv.slice(root * block..(root + 1) * block), &held.slice(0..block)),
    }
    let room_for = |child| held.slice(ring.subtree_bytes(child, block));
    wait_all(ring.binomial_children().map(|child| team.irecv(ring.rank(child), &room_for(child))))
        .await;
    match ring.binomial_parent() {
        Some(parent) => team.send(parent, &held).await,
        None if is_final => {}
        None => rotate(team, &held, recv, root * block),
    }
}
