//! `MPI_Scan` and `MPI_Exscan`: each rank gets the inputs of the ranks up to it, combined.

mod linear;
mod recursive_doubling;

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
