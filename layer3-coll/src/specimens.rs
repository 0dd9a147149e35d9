//! The calls that `glassmpi tune` times: sums of doubles, with root 0 and equal blocks.

use glass_pml::{Buffer, Primitive};

use crate::{Call, Operands, Operation, Operator, Reduction, Root};

/// The bytes of one element.
pub const ELEMENT: usize = size_of::<f64>();

/// One rank's buffers.
pub struct Memory {
    rank: usize,
    ranks: usize,
    zeros: Vec<u8>,
    send: Buffer,
    recv: Buffer,
}

/// A call, and the part of its memory that a program would have filled in.
pub struct Prepared {
    /// It uses the buffers of its [`Memory`].
    pub call: Call,
    input: Buffer,
}

impl Memory {
    /// No call will have a buffer of more than `max_bytes`.
    pub fn new(rank: usize, ranks: usize, max_bytes: usize) -> Memory {
        let zeros = vec![0; max_bytes.max(ELEMENT * ranks)];
        let (send, recv) = (Buffer::from_bytes(&zeros), Buffer::from_bytes(&zeros));
        Memory { rank, ranks, zeros, send, recv }
    }

    /// The counts in bytes, doubling for as long as the call fits in the buffers.
    pub fn sizes(&self, operation: Operation) -> Vec<usize> {
        use Operation::{Allreduce, Barrier, Bcast, Exscan, Reduce, Scan};
        let longest = match operation {
            Barrier => return vec![0],
            Allreduce | Bcast | Exscan | Reduce | Scan => self.zeros.len(),
            _ => self.zeros.len() / self.ranks,
        };
        (ELEMENT.ilog2()..=longest.ilog2()).map(|power| 1 << power).collect()
    }

    /// `bytes` is one of [`Memory::sizes`], and `operation` has a choice of algorithm.
    pub fn prepare(&self, operation: Operation, bytes: usize) -> Prepared {
        let (ranks, root, at_root) = (self.ranks, Root::Rank(0), usize::from(self.rank == 0));
        let (sent, received) = match operation {
            Operation::Bcast => (at_root, 1),
            Operation::Reduce => (1, at_root),
            Operation::Gather => (1, ranks * at_root),
            Operation::Scatter => (ranks * at_root, 1),
            Operation::Allgather | Operation::Allgatherv => (1, ranks),
            Operation::Alltoall | Operation::Alltoallv => (ranks, ranks),
            Operation::ReduceScatter | Operation::ReduceScatterBlock => (ranks, 1),
            _ => (1, 1),
        };
        let (input, recv) =
            (self.send.slice(0..sent * bytes), self.recv.slice(0..received * bytes));
        let send = Some(input.clone());
        let blocks = |all: &Buffer| {
            Vec::from_iter((0..ranks).map(|rank| all.slice(rank * bytes..(rank + 1) * bytes)))
        };
        let operands =
            Operands { send: send.clone(), recv: recv.clone(), op: of_doubles(Operator::Sum) };
        let call = match operation {
            Operation::Barrier => Call::Barrier,
            Operation::Bcast if self.rank == 0 => Call::Bcast { data: input.clone(), root },
            Operation::Bcast => Call::Bcast { data: recv, root },
            Operation::Gather => Call::Gather { send, recv, root },
            Operation::Scatter => Call::Scatter { send: input.clone(), recv: Some(recv), root },
            Operation::Allgather => Call::Allgather { send, recv },
            Operation::Allgatherv => Call::Allgatherv { send, recv: blocks(&recv) },
            Operation::Alltoall => Call::Alltoall { send, recv },
            Operation::Alltoallv => {
                Call::Alltoallv { send: Some(blocks(&input)), recv: blocks(&recv) }
            }
            Operation::Reduce => Call::Reduce { operands, root },
            Operation::Allreduce => Call::Allreduce(operands),
            Operation::ReduceScatter => {
                Call::ReduceScatter { operands, lengths: vec![bytes; ranks] }
            }
            Operation::ReduceScatterBlock => Call::ReduceScatterBlock(operands),
            Operation::Scan => Call::Scan(operands),
            Operation::Exscan => Call::Exscan(operands),
            _ => unreachable!("{operation} has no choice of algorithm, so --ops refuses it"),
        };
        Prepared { call, input }
    }

    /// Programs send what they have just written. Data that never changes would stay in the
    /// readers' caches, and make the algorithms that read it in place look faster than they are.
    pub fn write_input(&self, prepared: &Prepared) {
        prepared.input.unpack(0, &self.zeros[..prepared.input.len()]);
    }
}

/// `operator` is one that doubles have.
pub fn of_doubles(operator: Operator) -> Reduction {
    Reduction::predefined(operator, Primitive::F64).expect("doubles have a sum and a maximum")
}
