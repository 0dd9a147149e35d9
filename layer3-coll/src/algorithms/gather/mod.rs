//! `MPI_Gather`: the root gets a block from every rank. The examples have root 0.

mod binomial;
mod linear;
mod linear_sync;

use glass_pml::Buffer;

pub(super) use self::linear::linear;
use super::shape::Blocks;
use crate::{Algorithm, Choice, Team, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    send: Option<&'a Buffer>,
    recv: &'a Buffer,
    root: usize,
    choice: &Choice,
) -> Work<'a> {
    let blocks = Blocks::even(recv, team.size());
    match choice.algorithm {
        Algorithm::BasicLinear => Box::pin(linear(team, send, blocks, root)),
        Algorithm::Binomial => Box::pin(binomial::binomial(team, send, recv, root)),
        Algorithm::LinearSync => Box::pin(linear_sync::linear_sync(team, send, blocks, root)),
        other => unreachable!("{other} is not a gather"),
    }
}

/// The block of a rank that is not the root.
fn contribution(send: Option<&Buffer>) -> &Buffer {
    send.expect("only the root gathers in place")
}
