//! `MPI_Scatter`: every rank gets a block from the root. The examples have root 0.

mod binomial;
mod linear;
mod linear_nb;

use glass_pml::Buffer;

pub(super) use self::linear_nb::linear_nb;
use super::shape::Blocks;
use crate::{Algorithm, Choice, Team, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    send: &'a Buffer,
    recv: Option<&'a Buffer>,
    root: usize,
    choice: &Choice,
) -> Work<'a> {
    let blocks = Blocks::even(send, team.size());
    match choice.algorithm {
        Algorithm::BasicLinear => Box::pin(linear::linear(team, blocks, recv, root)),
        Algorithm::Binomial => Box::pin(binomial::binomial(team, send, recv, root)),
        Algorithm::LinearNb => Box::pin(linear_nb(team, blocks, recv, root)),
        other => unreachable!("{other} is not a scatter"),
    }
}

/// The buffer of a rank that is not the root.
fn share(recv: Option<&Buffer>) -> &Buffer {
    recv.expect("only the root scatters in place")
}
