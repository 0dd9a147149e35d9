//! The algorithms, one a file, in a folder for each operation.
//!
//! In the cost formulas there are `p` ranks and `n` bytes. A message costs `α + nβ`, combining `n`
//! bytes costs `nγ`, and `lg p` is `log2 p` rounded up. Where each rank has a block, `n` is all `p`
//! blocks together. In the examples, `0→1` is a message and `0↔1` is one each way.

mod allgather;
mod allreduce;
mod alltoall;
mod barrier;
mod bcast;
mod catalogue;
mod gather;
mod names;
mod neighbor;
mod reduce;
mod reduce_scatter;
mod scan;
mod scatter;
pub(crate) mod shape;

pub use self::catalogue::catalogue;
pub(crate) use self::catalogue::is_alltoall_in_place;
pub use self::names::Algorithm;
use self::shape::{Blocks, Cuts};
use crate::{Call, Choice, Team, Work};

/// Makes the future of the chosen algorithm, which must [fit](Algorithm::fits) the call. Nothing is
/// sent until it is polled.
pub(crate) fn start<'a>(team: &'a Team, call: &'a Call, choice: &Choice) -> Work<'a> {
    let even = |whole| Blocks::even(whole, team.size());
    match call {
        Call::Barrier => barrier::start(team, choice),
        Call::Bcast { data, root } => bcast::start(team, data, root.rank(), choice),
        Call::Gather { send, recv, root } => {
            gather::start(team, send.as_ref(), recv, root.rank(), choice)
        }
        Call::Gatherv { send, recv, root } => {
            Box::pin(gather::linear(team, send.as_ref(), recv.into(), root.rank()))
        }
        Call::Scatter { send, recv, root } => {
            scatter::start(team, send, recv.as_ref(), root.rank(), choice)
        }
        Call::Scatterv { send, recv, root } => {
            Box::pin(scatter::linear_nb(team, send.into(), recv.as_ref(), root.rank()))
        }
        Call::Allgather { send, recv } => allgather::start(team, send.as_ref(), even(recv), choice),
        Call::Allgatherv { send, recv } => {
            allgather::start(team, send.as_ref(), recv.into(), choice)
        }
        Call::Alltoall { send, recv } => {
            alltoall::start(team, send.as_ref().map(even), even(recv), choice)
        }
        Call::Alltoallv { send, recv } | Call::Alltoallw { send, recv } => {
            alltoall::start(team, send.as_ref().map(Blocks::from), recv.into(), choice)
        }
        Call::Reduce { operands, root } => reduce::start(team, operands, root.rank(), choice),
        Call::Allreduce(operands) => allreduce::start(team, operands, choice),
        Call::ReduceScatter { operands, lengths } => {
            reduce_scatter::start(team, operands, Cuts::of_lengths(lengths.iter().copied()), choice)
        }
        Call::ReduceScatterBlock(operands) => {
            let shares = Cuts::even(operands.input().len(), team.size(), 1);
            reduce_scatter::start(team, operands, shares, choice)
        }
        Call::Scan(operands) => scan::start(team, operands, scan::Kind::Inclusive, choice),
        Call::Exscan(operands) => scan::start(team, operands, scan::Kind::Exclusive, choice),
        Call::Neighbor { sends, receives, .. } => Box::pin(neighbor::linear(team, sends, receives)),
    }
}

impl Choice {
    /// The fanout, or `default` if none was asked for.
    fn fanout_or(&self, default: usize) -> usize {
        if self.fanout == 0 { default } else { self.fanout }
    }
}
