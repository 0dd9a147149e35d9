//! `MPI_Alltoall` and its v and w forms: every rank has a different block for every rank.

mod bruck;
mod in_place;
mod linear;
mod linear_sync;
mod pairwise;

use super::shape::Blocks;
use crate::{Algorithm, Choice, Team, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    send: Option<Blocks<'a>>,
    recv: Blocks<'a>,
    choice: &Choice,
) -> Work<'a> {
    match (choice.algorithm, send) {
        (Algorithm::ModifiedBruck, send) => Box::pin(bruck::bruck(team, send, recv)),
        (Algorithm::Pairwise, None) => Box::pin(in_place::in_place(team, recv)),
        (Algorithm::Pairwise, Some(send)) => Box::pin(pairwise::pairwise(team, send, recv)),
        // With two ranks, the linear algorithm is a single exchange.
        (Algorithm::Linear | Algorithm::BasicLinear | Algorithm::TwoProc, Some(send)) => {
            Box::pin(linear::linear(team, send, recv))
        }
        (Algorithm::LinearSync, Some(send)) => {
            Box::pin(linear_sync::linear_sync(team, send, recv, choice.fanout_or(8)))
        }
        (other, _) => unreachable!("{other} does not fit this all-to-all"),
    }
}
