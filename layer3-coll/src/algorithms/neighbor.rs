//! The neighbourhood operations: every transfer at once.
//!
//! Cost: `d α + nβ` for `d` neighbours that are sent `n` bytes in all.
//!
//! In a row of ranks 0, 1 and 2, rank 1 starts receives from 0 and 2 and sends to 0 and 2.

use glass_pml::Buffer;

use crate::{Team, wait_all};

pub(super) async fn linear(
    team: &Team<'_>,
    sends: &[(usize, Buffer)],
    receives: &[(usize, Buffer)],
) {
    let receiving = receives.iter().map(|(from, block)| team.irecv(*from, block));
    wait_all(receiving.chain(sends.iter().map(|(to, block)| team.isend(*to, block)))).await;
}
