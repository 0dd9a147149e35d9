//! Linear reduce: everyone sends to the root, which combines from the last rank down.
//!
//! Cost: `(p - 1) (α + nβ + nγ)`.
//!
//! ```text
//! 4 ranks   3→0  2→0  1→0     gives (0 (1 (2 3)))
//! ```

use glass_pml::Buffer;

use crate::{Operands, Team};

pub async fn linear(team: &Team<'_>, operands: &Operands, root: usize) {
    let input = operands.input();
    if team.rank() != root {
        return team.send(root, input).await;
    }
    let fetch = async |rank: usize, into: &Buffer| match rank == root {
        true => team.copy(input, into),
        false => team.recv(rank, into).await,
    };
    let (total, next) = (team.scratch(input.len()), team.scratch(input.len()));
    fetch(team.size() - 1, &total).await;
    for rank in (0..team.size() - 1).rev() {
        fetch(rank, &next).await;
        operands.op.apply(&next, &total);
    }
    team.copy(&total, &operands.recv);
}
