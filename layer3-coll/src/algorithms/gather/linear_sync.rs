//! Linear gather with permission: a rank sends only when the root asks it to. However many ranks
//! there are, no block waits in the root's unexpected queue.
//!
//! Cost: `2 (p - 1) α + (p - 1)/p nβ`.
//!
//! ```text
//! 3 ranks   0→1 go,  1→0 block,  0→2 go,  2→0 block
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::Blocks;

pub(super) async fn linear_sync(
    team: &Team<'_>,
    send: Option<&Buffer>,
    recv: Blocks<'_>,
    root: usize,
) {
    let go = Buffer::empty();
    if team.rank() != root {
        team.recv(root, &go).await;
        return team.send(root, super::contribution(send)).await;
    }
    for from in team.others() {
        team.sendrecv(from, &go, from, &recv.block(from)).await;
    }
    if let Some(send) = send {
        team.copy(send, &recv.block(root));
    }
}
