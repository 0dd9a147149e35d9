//! `MPI_Scan` and `MPI_Exscan`: each rank gets the inputs of the ranks up to it, combined.

mod linear;
mod recursive_doubling;

use glass_pml::Buffer;

use super::shape::settle;
use crate::{Algorithm, Choice, Operands, Team, Work};

/// Does a rank's result include its own input?
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Inclusive,
    Exclusive,
}

pub(super) fn start<'a>(
    team: &'a Team,
    operands: &'a Operands,
    kind: Kind,
    choice: &Choice,
) -> Work<'a> {
    match choice.algorithm {
        Algorithm::Linear => Box::pin(linear::linear(team, operands, kind)),
        Algorithm::RecursiveDoubling => {
            Box::pin(recursive_doubling::recursive_doubling(team, operands, kind))
        }
        other => unreachable!("{other} is not a scan"),
    }
}

/// The inclusive result that a rank passes on, which starts out as its input.
fn running_total(team: &Team, operands: &Operands, kind: Kind) -> Buffer {
    let total = match kind {
        Kind::Inclusive => operands.recv.clone(),
        Kind::Exclusive => team.scratch(operands.input().len()),
    };
    settle(operands.input(), &total);
    total
}
