//! Split binary tree broadcast: the odd places form one binary tree and get the first half of the
//! data, the even places form another and get the second. Then neighbours swap halves.
//!
//! Cost, with each half in `s` segments: about `(lg p + s) (2α + nβ / s) + α + nβ / 2`, which nears
//! `1.5 nβ` where the plain binary tree nears `2nβ`.
//!
//! ```text
//! 6 ranks   first half    0→1,  then 1→3  1→5
//!           second half   0→2,  then 2→4
//!           swap          1↔2  3↔4,  and 0→5 because 5 has no partner
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::{Rooted, Tree, segments};
use crate::{Team, Transfers};

pub(super) async fn split_binary_tree(team: &Team<'_>, data: &Buffer, root: usize, segment: usize) {
    let ring = Rooted::new(team, root);
    let halves = [data.slice(0..data.len() / 2), data.slice(data.len() / 2..data.len())];
    if ring.me == 0 {
        let mut sends = Transfers::default();
        for (head, half) in (1..ring.size).zip(&halves) {
            let pieces = segments(half.len(), segment, 1).map(|bytes| half.slice(bytes));
            sends.extend(pieces.map(|piece| team.isend(ring.rank(head), &piece)));
        }
        if ring.size.is_multiple_of(2) {
            sends.push(team.isend(ring.rank(ring.size - 1), &halves[1]));
        }
        return sends.finish().await;
    }

    let (side, node) = ((ring.me - 1) % 2, (ring.me - 1) / 2);
    let place = |node: usize| 1 + side + 2 * node;
    let parent = node.checked_sub(1).map_or(0, |node| place(node / 2));
    let tree = Tree::new(ring, Some(parent), [place(2 * node + 1), place(2 * node + 2)]);
    super::down_the_tree(team, &halves[side], tree, segment).await;

    let partner = ring.rank(if side == 0 { ring.me + 1 } else { ring.me - 1 });
    if partner == root {
        team.recv(root, &halves[1]).await;
    } else {
        team.sendrecv(partner, &halves[side], partner, &halves[1 - side]).await;
    }
}
