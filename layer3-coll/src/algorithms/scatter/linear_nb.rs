//! Linear scatter with nonblocking sends: `0→1  0→2  0→3` all start at once, so a rank that is late
//! holds up no other.
//!
//! Cost: at most `(p - 1) α + (p - 1)/p nβ`.

use glass_pml::Buffer;

use crate::algorithms::shape::Blocks;
use crate::{Team, Transfers};

pub async fn linear_nb(team: &Team<'_>, send: Blocks<'_>, recv: Option<&Buffer>, root: usize) {
    if team.rank() != root {
        return team.recv(root, super::share(recv)).await;
    }
    let mut sends = Transfers::default();
    sends.extend(team.others().map(|to| team.isend(to, &send.block(to))));
    if let Some(recv) = recv {
        team.copy(&send.block(root), recv);
    }
    sends.finish().await;
}
