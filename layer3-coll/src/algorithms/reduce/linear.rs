//! Linear reduce: everyone sends to the root, which combines in the [fixed order](crate::order).
//!
//! Cost: `(p - 1) (α + nβ + nγ)`.
//!
//! ```text
//! 4 ranks   1→0  2→0  3→0     gives ((0 1) (2 3))
//! ```

use crate::algorithms::shape::Subtotals;
use crate::{Operands, Team};

pub async fn linear(team: &Team<'_>, operands: &Operands, root: usize) {
    let input = operands.input();
    if team.rank() != root {
        return team.send(root, input).await;
    }
    let mut subtotals = Subtotals::new(team, &operands.op, &operands.recv);
    subtotals.add(root, input.clone());
    for rank in team.others() {
        let theirs = team.scratch(input.len());
        team.recv(rank, &theirs).await;
        subtotals.add(rank, theirs);
    }
}
