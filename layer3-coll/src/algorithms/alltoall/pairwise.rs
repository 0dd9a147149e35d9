//! Pairwise all-to-all: in step `s`, a rank sends to the rank `s` ahead and receives from the rank `s`
//! behind. No rank ever has two senders.
//!
//! Cost: `(p - 1) α + (p - 1)/p nβ`.
//!
//! ```text
//! 4 ranks   step 1   0→1  1→2  2→3  3→0
//!           step 2   0↔2  1↔3
//!           step 3   0→3  1→0  2→1  3→2
//! ```

use crate::Team;
use crate::algorithms::shape::Blocks;

// ANCHOR: algorithm
pub(super) async fn pairwise(team: &Team<'_>, send: Blocks<'_>, recv: Blocks<'_>) {
    team.copy(&send.block(team.rank()), &recv.block(team.rank()));
    for step in 1..team.size() {
        let (to, from) = (team.ahead(step), team.behind(step));
        team.sendrecv(to, &send.block(to), from, &recv.block(from)).await;
    }
}
// ANCHOR_END: algorithm
