//! Bruck's all-to-all: a block that has `i` ranks to go makes one hop for each bit that is set in
//! `i`. The blocks that make the same hop share a message.
//!
//! Cost: `lg p (α + nβ / 2)`. It moves more bytes than the others, in far fewer messages.
//!
//! ```text
//! 5 ranks, what rank 0 sends   round 1, to 1   slots 1 and 3
//!                              round 2, to 2   slots 2 and 3
//!                              round 3, to 4   slot 4
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::{Blocks, powers_of_two};

// ANCHOR: algorithm
pub(super) async fn bruck(team: &Team<'_>, send: Option<Blocks<'_>>, recv: Blocks<'_>) {
    let (size, block) = (team.size(), recv.block(0).len());
    let [slots, outgoing, incoming] = [size, size / 2, size / 2].map(|n| team.scratch(n * block));
    let nth = |buffer: &Buffer, n: usize| buffer.slice(n * block..(n + 1) * block);

    // Slot `i` always holds a block whose whole journey is `i` ranks long.
    for i in 0..size {
        team.copy(&send.as_ref().unwrap_or(&recv).block(team.ahead(i)), &nth(&slots, i));
    }
    for hop in powers_of_two(size) {
        let hopping = || (0..size).filter(|i| i & hop != 0).map(|i| nth(&slots, i)).enumerate();
        hopping().for_each(|(n, slot)| team.copy(&slot, &nth(&outgoing, n)));
        let used = 0..hopping().count() * block;
        let (to, from) = (team.ahead(hop), team.behind(hop));
        team.sendrecv(to, &outgoing.slice(used.clone()), from, &incoming.slice(used)).await;
        hopping().for_each(|(n, slot)| team.copy(&nth(&incoming, n), &slot));
    }
    for i in 0..size {
        team.copy(&nth(&slots, i), &recv.block(team.behind(i)));
    }
}
// ANCHOR_END: algorithm
