//! `MPI_Barrier`: no rank leaves until every rank has entered. The messages are empty.

mod dissemination;
mod double_ring;
mod linear;
mod recursive_doubling;
mod tree;
mod two_proc;

use crate::{Algorithm, Choice, Team, Work};

pub(super) fn start<'a>(team: &'a Team, choice: &Choice) -> Work<'a> {
    match choice.algorithm {
        Algorithm::Linear => Box::pin(linear::linear(team)),
        Algorithm::DoubleRing => Box::pin(double_ring::double_ring(team)),
        Algorithm::RecursiveDoubling => Box::pin(recursive_doubling::recursive_doubling(team)),
        Algorithm::Bruck | Algorithm::Dissemination => Box::pin(dissemination::dissemination(team)),
        Algorithm::TwoProc => Box::pin(two_proc::two_proc(team)),
        Algorithm::Tree => Box::pin(tree::tree(team)),
        other => unreachable!("{other} is not a barrier"),
    }
}
