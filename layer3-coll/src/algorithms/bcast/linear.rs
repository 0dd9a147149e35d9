//! Linear broadcast: the root sends to every rank itself, `0→1  0→2  0→3`.
//!
//! Cost: `(p - 1) (α + nβ)`.

use glass_pml::Buffer;

use crate::{Team, wait_all};

pub async fn linear(team: &Team<'_>, data: &Buffer, root: usize) {
    if team.rank() == root {
        wait_all(team.others().map(|to| team.isend(to, data))).await;
    } else {
        team.recv(root, data).await;
    }
}
