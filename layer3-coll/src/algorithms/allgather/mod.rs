//! `MPI_Allgather` and `MPI_Allgatherv`: every rank gets every rank's block.

mod bruck;
mod direct;
mod gather_then_bcast;
mod neighbor_exchange;
mod recursive_doubling;
mod ring;
mod sparbit;
mod two_proc;

use glass_pml::Buffer;

pub(super) use self::bruck::bruck;
pub(super) use self::ring::ring;
use super::shape::{Blocks, EndToEnd};
use crate::{Algorithm, Choice, Team, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    send: Option<&'a Buffer>,
    recv: Blocks<'a>,
    choice: &Choice,
) -> Work<'a> {
    match choice.algorithm {
        Algorithm::Linear | Algorithm::Default => {
            Box::pin(gather_then_bcast::gather_then_bcast(team, send, recv))
        }
        Algorithm::Bruck => Box::pin(bruck(team, send, recv, 2)),
        Algorithm::BruckKFanout => Box::pin(bruck(team, send, recv, choice.fanout.max(2))),
        Algorithm::RecursiveDoubling => {
            Box::pin(recursive_doubling::recursive_doubling(team, send, recv))
        }
        Algorithm::Ring => Box::pin(ring(team, send, recv)),
        Algorithm::Neighbor => Box::pin(neighbor_exchange::neighbor_exchange(team, send, recv)),
        Algorithm::TwoProc => Box::pin(two_proc::two_proc(team, send, recv)),
        Algorithm::Sparbit => Box::pin(sparbit::sparbit(team, send, recv)),
        Algorithm::DirectMessaging => Box::pin(direct::direct(team, send, recv)),
        other => unreachable!("{other} is not an allgather"),
    }
}

/// This rank's contribution, wherever it is.
fn own_block(team: &Team, send: Option<&Buffer>, recv: &Blocks) -> Buffer {
    send.cloned().unwrap_or_else(|| recv.block(team.rank()))
}

/// Puts this rank's contribution among the results.
fn keep_own_block(team: &Team, send: Option<&Buffer>, recv: &Blocks) {
    if let Some(send) = send {
        team.copy(send, &recv.block(team.rank()));
    }
}

/// Room for all blocks in one run, with this rank's already in it.
fn collection<'a>(team: &Team, send: Option<&Buffer>, recv: &Blocks<'a>) -> EndToEnd<'a> {
    let all = recv.end_to_end(team);
    if send.is_some() || all.is_scratch() {
        team.copy(&own_block(team, send, recv), &all.blocks().block(team.rank()));
    }
    all
}
