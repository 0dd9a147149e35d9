//! `MPI_Reduce_scatter` and its block form: the inputs are combined, and each rank gets one share.

mod butterfly;
mod pairwise;
mod recursive_doubling;
mod recursive_halving;
mod reduce_then_scatter;
mod ring;

use glass_pml::Buffer;

pub(super) use self::pairwise::exchange_parts;
pub(super) use self::ring::circulate;
use super::shape::{Cuts, Fold, settle};
use crate::{Algorithm, Choice, Operands, Team, Transfers, Work};

pub(super) fn start<'a>(
    team: &'a Team,
    operands: &'a Operands,
    shares: Cuts,
    choice: &Choice,
) -> Work<'a> {
    match choice.algorithm {
        Algorithm::NonOverlapping | Algorithm::BasicLinear => {
            Box::pin(reduce_then_scatter::reduce_then_scatter(team, operands, shares))
        }
        Algorithm::RecursiveDoubling => {
            Box::pin(recursive_doubling::recursive_doubling(team, operands, shares))
        }
        Algorithm::RecursiveHalving => {
            Box::pin(recursive_halving::recursive_halving(team, operands, shares))
        }
        Algorithm::Butterfly => Box::pin(butterfly::butterfly(team, operands, shares)),
        Algorithm::Ring => Box::pin(ring::ring(team, operands, shares)),
        Algorithm::Pairwise => Box::pin(pairwise::pairwise(team, operands, shares)),
        other => unreachable!("{other} is not a reduce-scatter"),
    }
}

/// Where this rank's share goes. In place, that is only the start of `recv`.
fn own_share(team: &Team, operands: &Operands, shares: &Cuts) -> Buffer {
    operands.recv.slice(0..shares.bytes(team.rank()..team.rank() + 1).len())
}

/// The last step among folded ranks. The shares that virtual rank `i` stands for are finished in
/// the `results` of `holder(i)`, and the other way round; each goes to its rank.
async fn hand_out(
    team: &Team<'_>,
    operands: &Operands,
    shares: &Cuts,
    results: &Buffer,
    holder: impl Fn(usize) -> usize,
) {
    let (rank, fold) = (team.rank(), Fold::new(team));
    let (me, result) = (fold.virtual_rank(rank), own_share(team, operands, shares));
    let mut transfers = Transfers::default();
    if fold.rank(me) == rank {
        let owners = fold.ranks(holder(me)..holder(me) + 1).filter(|&owner| owner != rank);
        transfers.extend(owners.map(|owner| team.isend(owner, &shares.block(results, owner))));
    }
    match fold.rank(holder(me)) {
        source if source == rank => settle(&shares.block(results, rank), &result),
        source => transfers.push(team.irecv(source, &result)),
    }
    transfers.finish().await;
}
