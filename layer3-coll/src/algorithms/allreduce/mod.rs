//! `MPI_Allreduce`: every rank gets every rank's input, combined, and all get the same bits.

mod allgather_reduce;
mod linear;
mod pairwise;
mod rabenseifner;
mod recursive_doubling;
mod reduce_then_bcast;
mod ring;
mod segmented_ring;

use super::shape::segments;
use crate::{Algorithm, Choice, Operands, Team, Work};

pub(super) fn start<'a>(team: &'a Team, operands: &'a Operands, choice: &Choice) -> Work<'a> {
    match choice.algorithm {
        Algorithm::BasicLinear => Box::pin(linear::linear(team, operands)),
        Algorithm::ReduceThenBcast => {
            Box::pin(reduce_then_bcast::reduce_then_bcast(team, operands))
        }
        Algorithm::RecursiveDoubling => {
            Box::pin(recursive_doubling::recursive_doubling(team, operands))
        }
        Algorithm::Ring => Box::pin(ring::ring(team, operands)),
        Algorithm::SegmentedRing => {
            Box::pin(segmented_ring::segmented_ring(team, operands, choice.segment))
        }
        Algorithm::Rabenseifner => Box::pin(rabenseifner::rabenseifner(team, operands)),
        Algorithm::AllgatherReduce => Box::pin(allgather_reduce::allgather_reduce(team, operands)),
        Algorithm::Pairwise => Box::pin(pairwise::pairwise(team, operands, choice.segment)),
        other => unreachable!("{other} is not an allreduce"),
    }
}

/// Cuts the vector into stretches, in each of which a rank's piece is at most `segment` bytes.
fn stretches(team: &Team, whole: &Operands, segment: usize) -> impl Iterator<Item = Operands> {
    let Operands { send, recv, op } = whole;
    segments(recv.len(), segment.saturating_mul(team.size()), op.element_size()).map(|bytes| {
        let send = send.as_ref().map(|send| send.slice(bytes.clone()));
        Operands { send, recv: recv.slice(bytes), op: op.clone() }
    })
}
