//! Reduce-scatter as a binomial reduce to rank 0 and a linear scatter. Open MPI calls it
//! `non-overlapping`, and for the block form `basic_linear`.
//!
//! Cost: `lg p (α + nβ + nγ) + (p - 1) α + (p - 1)/p nβ`.
//!
//! ```text
//! 4 ranks   1→0  3→2,  then 2→0,  then a share each 0→1  0→2  0→3
//! ```

use crate::algorithms::shape::{Blocks, Cuts};
use crate::algorithms::{reduce, scatter};
use crate::{Operands, Team};

pub(super) async fn reduce_then_scatter(team: &Team<'_>, operands: &Operands, shares: Cuts) {
    let input = operands.input();
    let recv = team.scratch(if team.rank() == 0 { input.len() } else { 0 });
    let whole = Operands { send: Some(input.clone()), recv, op: operands.op.clone() };
    reduce::binomial(team, &whole, 0, 0).await;
    let result = super::own_share(team, operands, &shares);
    scatter::linear_nb(team, Blocks::Cut(&whole.recv, shares), Some(&result), 0).await;
}
