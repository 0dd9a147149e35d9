//! Linear gather: every rank sends straight to the root, `1→0  2→0  3→0`.
//!
//! Cost: `(p - 1) α + (p - 1)/p nβ`.

use glass_pml::Buffer;

use crate::algorithms::shape::Blocks;
use crate::{Team, Transfers};

pub async fn linear(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>, root: usize) {
    if team.rank() != root {
        return team.send(root, super::contribution(send)).await;
    }
    let mut receives = Transfers::default();
    receives.extend(team.others().map(|from| team.irecv(from, &recv.block(from))));
    if let Some(send) = send {
        team.copy(send, &recv.block(root));
    }
    receives.finish().await;
}
