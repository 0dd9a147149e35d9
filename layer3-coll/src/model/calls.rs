//! The arguments with which each rank calls an operation.

use glass_pml::{Buffer, Primitive};

use crate::{Call, Operands, Operation, Reduction, Root};

/// One rank's call, as a [`Question`](super::Question) means it. `buffer` makes one of so many
/// bytes, and `sum` an operator for that type: doubles, or bytes if those do not divide the data.
pub fn call(
    operation: Operation,
    (rank, ranks): (usize, usize),
    bytes: usize,
    buffer: impl Fn(usize) -> Buffer,
    sum: impl FnOnce(Primitive) -> Reduction,
) -> Call {
    let blocks = |count: usize| buffer(count * bytes);
    let list = |count| Vec::from_iter((0..count).map(|_| blocks(1)));
    let (one, all) = (blocks(1), blocks(ranks));
    let op = sum(if bytes.is_multiple_of(8) { Primitive::F64 } else { Primitive::U8 });
    let (root, at_root) = (Root::Rank(0), usize::from(rank == 0));
    let operands = |send, recv| Operands { send: Some(send), recv, op };
    match operation {
        Operation::Barrier => Call::Barrier,
        Operation::Bcast => Call::Bcast { data: one, root },
        Operation::Gather => Call::Gather { send: Some(one), recv: blocks(ranks * at_root), root },
        Operation::Gatherv => Call::Gatherv { send: Some(one), recv: list(ranks * at_root), root },
        Operation::Scatter => {
            Call::Scatter { send: blocks(ranks * at_root), recv: Some(one), root }
        }
        Operation::Scatterv => {
            Call::Scatterv { send: list(ranks * at_root), recv: Some(one), root }
        }
        Operation::Allgather => Call::Allgather { send: Some(one), recv: all },
        Operation::Allgatherv => Call::Allgatherv { send: Some(one), recv: list(ranks) },
        Operation::Alltoall => Call::Alltoall { send: Some(all), recv: blocks(ranks) },
        Operation::Alltoallv => Call::Alltoallv { send: Some(list(ranks)), recv: list(ranks) },
        Operation::Alltoallw => Call::Alltoallw { send: Some(list(ranks)), recv: list(ranks) },
        Operation::Reduce => Call::Reduce { operands: operands(one, blocks(at_root)), root },
        Operation::Allreduce => Call::Allreduce(operands(one, blocks(1))),
        Operation::ReduceScatter => {
            Call::ReduceScatter { operands: operands(all, one), lengths: vec![bytes; ranks] }
        }
        Operation::ReduceScatterBlock => Call::ReduceScatterBlock(operands(all, one)),
        Operation::Scan => Call::Scan(operands(one, blocks(1))),
        Operation::Exscan => Call::Exscan(operands(one, blocks(1))),
        _ => unreachable!("a question about {operation} is refused"),
    }
}
