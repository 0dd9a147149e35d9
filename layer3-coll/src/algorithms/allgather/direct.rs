//! Direct allgather: every rank sends its block to every other, all at once.
//!
//! Cost: at most `(p - 1) α + (p - 1)/p nβ`. No block is passed on, so none waits for a third rank.
//!
//! ```text
//! 3 ranks   0→1  0→2  1→2  1→0  2→0  2→1
//! ```

use glass_pml::Buffer;

use crate::algorithms::shape::Blocks;
use crate::{Team, Transfers};

pub(super) async fn direct(team: &Team<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    let own = super::own_block(team, send, &recv);
    let mut transfers = Transfers::default();
    transfers.extend(team.others().map(|from| team.irecv(from, &recv.block(from))));
    transfers.extend(team.others().map(|to| team.isend(to, &own)));
    super::keep_own_block(team, send, &recv);
    transfers.finish().await;
}
