//! Pairwise all-to-all in place: two ranks swap the blocks that they hold for each other, so one block
//! of scratch is enough. In step `s`, the partners are the ranks that add up to `s`, modulo `p`.
//!
//! Cost: `p α + nβ`, and a copy of each block.
//!
//! ```text
//! 3 ranks   step 0   1↔2
//!           step 1   0↔1
//!           step 2   0↔2
//! ```

use crate::Team;
use crate::algorithms::shape::Blocks;

pub(super) async fn in_place(team: &Team<'_>, blocks: Blocks<'_>) {
    let (rank, size) = (team.rank(), team.size());
    for partner in (0..size).map(|step| (step + size - rank) % size).filter(|&other| other != rank)
    {
        let block = blocks.block(partner);
        let outgoing = team.scratch(block.len());
        team.copy(&block, &outgoing);
        team.sendrecv(partner, &outgoing, partner, &block).await;
    }
}
