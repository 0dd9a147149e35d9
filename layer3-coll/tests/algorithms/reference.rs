//! What each operation means, written plainly over everyone's data at once.

use std::ops::Range;
use std::rc::Rc;

use glass_coll::{Call, Operands, Operation, Operator, Reduction, Root};
use glass_pml::{Buffer, Primitive};

use crate::memory::Memory;

const ELEMENT: usize = 4;

/// One call, on every rank of a job.
#[derive(Clone, Debug)]
pub struct Case {
    pub operation: Operation,
    pub ranks: usize,
    /// On an intercommunicator, the ranks below this form one group.
    pub divide: Option<usize>,
    /// A rank of the job.
    pub root: usize,
    /// Elements in a block or a vector. The v forms vary from none up to this.
    pub count: usize,
    pub in_place: bool,
    pub commutes: bool,
    pub seed: u64,
}

impl Case {
    /// The ranks in `rank`'s own group.
    pub fn group(&self, rank: usize) -> Range<usize> {
        match self.divide {
            None => 0..self.ranks,
            Some(divide) if rank < divide => 0..divide,
            Some(divide) => divide..self.ranks,
        }
    }

    /// The ranks whose data `rank` gets.
    pub fn partners(&self, rank: usize) -> Range<usize> {
        self.group(if self.group(rank).start == 0 { self.ranks - 1 } else { 0 })
    }

    /// Each rank's call, with buffers that `memory` will check.
    pub fn calls(&self, memory: &mut Memory) -> Vec<Call> {
        let mut totals = Totals { case: self, known: Vec::new() };
        let call = |rank| self.movement(rank, memory).unwrap_or_else(|| totals.call(rank, memory));
        (0..self.ranks).map(call).collect()
    }

    fn movement(&self, me: usize, memory: &mut Memory) -> Option<Call> {
        use Operation::*;
        let (root, is_root, partners) = (self.root_for(me), me == self.root, self.partners(me));
        let takes_part = root != Root::ProcNull && root != Root::Me;
        let own = |rank| self.block(rank, 0);
        let own_blocks =
            |wanted: bool| Vec::from_iter(partners.clone().filter(|_| wanted).map(own));
        Some(match self.operation {
            Barrier => Call::Barrier,
            Bcast if is_root => Call::Bcast { data: memory.constant(&own(me)), root },
            Bcast if takes_part => Call::Bcast { data: memory.result(&own(self.root)), root },
            Bcast => Call::Bcast { data: Buffer::empty(), root },
            Gather | Gatherv | Allgather | Allgatherv => {
                let gets_all = is_root || matches!(self.operation, Allgather | Allgatherv);
                let in_place = self.in_place && gets_all;
                let send = (!in_place).then(|| memory.constant(&own(me)));
                let after = own_blocks(gets_all);
                let before = Vec::from_iter(after.iter().enumerate().map(|(rank, block)| {
                    if in_place && rank == me { block.clone() } else { vec![0; block.len()] }
                }));
                match self.operation {
                    Gather => Call::Gather { send, recv: joined(memory, &before, &after), root },
                    Gatherv => Call::Gatherv { send, recv: listed(memory, &before, &after), root },
                    Allgather => Call::Allgather { send, recv: joined(memory, &before, &after) },
                    _ => Call::Allgatherv { send, recv: listed(memory, &before, &after) },
                }
            }
            Scatter | Scatterv => {
                let (all, share) = (own_blocks(is_root), if takes_part { own(me) } else { vec![] });
                let recv = (!(self.in_place && is_root)).then(|| memory.result(&share));
                match self.operation {
                    Scatter => Call::Scatter { send: joined(memory, &all, &all), recv, root },
                    _ => Call::Scatterv { send: listed(memory, &all, &all), recv, root },
                }
            }
            Alltoall | Alltoallv | Alltoallw => {
                let sent = Vec::from_iter(partners.clone().map(|to| self.block(me, to)));
                let after = Vec::from_iter(partners.map(|from| self.block(from, me)));
                let blank = Vec::from_iter(after.iter().map(|block| vec![0; block.len()]));
                let before = if self.in_place { &sent } else { &blank };
                if self.operation == Alltoall {
                    let send = (!self.in_place).then(|| joined(memory, &sent, &sent));
                    return Some(Call::Alltoall { send, recv: joined(memory, before, &after) });
                }
                let send = (!self.in_place).then(|| listed(memory, &sent, &sent));
                let recv = listed(memory, before, &after);
                match self.operation {
                    Alltoallv => Call::Alltoallv { send, recv },
                    _ => Call::Alltoallw { send, recv },
                }
            }
            // A periodic line, in which both neighbours may be the same rank, or this one.
            operation if operation.is_neighborhood() => {
                let (lower, upper) = ((me + self.ranks - 1) % self.ranks, (me + 1) % self.ranks);
                let sends = [(lower, 0), (upper, 1)];
                let receives = [(upper, 0), (lower, 1)];
                Call::Neighbor {
                    operation,
                    sends: sends
                        .map(|(to, way)| (to, memory.constant(&self.block(me, way))))
                        .into(),
                    receives: receives
                        .map(|(at, way)| (at, memory.result(&self.block(at, way))))
                        .into(),
                }
            }
            _ => return None,
        })
    }

    fn root_for(&self, rank: usize) -> Root {
        match self.partners(rank) {
            partners if partners.contains(&self.root) => Root::Rank(self.root - partners.start),
            _ if rank == self.root => Root::Me,
            _ => Root::ProcNull,
        }
    }

    /// What `from` has for `to`. Blocks that are swapped in place have to be equally long.
    fn block(&self, from: usize, to: usize) -> Vec<u8> {
        use Operation::*;
        let count = match self.operation {
            Alltoallv | Alltoallw if !self.in_place => self.varying_count(from * 64 + to),
            Gatherv | Scatterv | Allgatherv | Alltoallv | Alltoallw => {
                self.varying_count(from + to)
            }
            _ => self.count,
        };
        // Movement knows no elements, so it gets odd lengths.
        self.noise(from * 64 + to, count * 3)
    }

    fn varying_count(&self, key: usize) -> usize {
        fastrand::Rng::with_seed(!self.seed ^ key as u64).usize(..=self.count)
    }

    fn noise(&self, key: usize, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        fastrand::Rng::with_seed(self.seed ^ key as u64).fill(&mut bytes);
        bytes
    }

    /// The bytes of each share of a reduce-scatter in `rank`'s group.
    fn shares(&self, rank: usize) -> Vec<usize> {
        let group = self.group(rank);
        match (self.operation, self.divide) {
            (Operation::ReduceScatter, None) => {
                group.map(|rank| self.varying_count(rank) * ELEMENT).collect()
            }
            (_, None) => vec![self.count * ELEMENT; group.len()],
            // Both groups' vectors have to be equally long.
            (_, Some(_)) => vec![self.count * ELEMENT * self.partners(rank).len(); group.len()],
        }
    }

    fn vector(&self, rank: usize) -> Vec<u8> {
        match self.operation {
            Operation::ReduceScatter | Operation::ReduceScatterBlock => {
                self.noise(rank, self.shares(rank).iter().sum())
            }
            _ => self.noise(rank, self.count * ELEMENT),
        }
    }
}

/// Reductions over runs of ranks, each worked out once.
struct Totals<'a> {
    case: &'a Case,
    known: Vec<(Range<usize>, Vec<u8>)>,
}

impl Totals<'_> {
    fn of(&mut self, ranks: Range<usize>) -> Vec<u8> {
        if let Some((_, total)) = self.known.iter().find(|(known, _)| *known == ranks) {
            return total.clone();
        }
        let mut total = self.case.vector(ranks.end - 1);
        if ranks.len() > 1 {
            total = combine(self.case.commutes, &self.of(ranks.start..ranks.end - 1), &total);
        }
        self.known.push((ranks, total.clone()));
        total
    }

    fn call(&mut self, me: usize, memory: &mut Memory) -> Call {
        let case = self.case;
        let (input, partners, root) = (case.vector(me), case.partners(me), case.root_for(me));
        let mut operands = |result: Option<Vec<u8>>| {
            let (send, recv) = match result {
                Some(result) if case.in_place => (None, memory.changing(&input, &result)),
                result => {
                    (Some(memory.constant(&input)), memory.result(&result.unwrap_or_default()))
                }
            };
            Operands { send, recv, op: reduction(case.commutes) }
        };
        match case.operation {
            Operation::Reduce => Call::Reduce {
                operands: operands((me == case.root).then(|| self.of(partners))),
                root,
            },
            Operation::Allreduce => Call::Allreduce(operands(Some(self.of(partners)))),
            Operation::Scan => Call::Scan(operands(Some(self.of(0..me + 1)))),
            Operation::Exscan if me == 0 => {
                Call::Exscan(operands(case.in_place.then(|| input.clone())))
            }
            Operation::Exscan => Call::Exscan(operands(Some(self.of(0..me)))),
            operation => {
                let (lengths, place) = (case.shares(me), me - case.group(me).start);
                let start: usize = lengths[..place].iter().sum();
                let operands =
                    operands(Some(self.of(partners)[start..][..lengths[place]].to_vec()));
                match operation {
                    Operation::ReduceScatter => Call::ReduceScatter { operands, lengths },
                    _ => Call::ReduceScatterBlock(operands),
                }
            }
        }
    }
}

fn joined(memory: &mut Memory, before: &[Vec<u8>], after: &[Vec<u8>]) -> Buffer {
    memory.changing(&before.concat(), &after.concat())
}

fn listed(memory: &mut Memory, before: &[Vec<u8>], after: &[Vec<u8>]) -> Vec<Buffer> {
    before.iter().zip(after).map(|(before, after)| memory.changing(before, after)).collect()
}

/// A sum; or else an element is the map `x -> (a | 1) x + b`, and combining is composing.
fn combine(commutes: bool, left: &[u8], right: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(left.len());
    for (left, right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        let (left, right) = (u32::from_ne_bytes(*left), u32::from_ne_bytes(*right));
        let (a, b, c, d) = (left >> 16 | 1, left & 0xffff, right >> 16 | 1, right & 0xffff);
        let combined =
            if commutes { left.wrapping_add(right) } else { (a * c) << 16 | (a * d + b) & 0xffff };
        result.extend_from_slice(&combined.to_ne_bytes());
    }
    result
}

fn reduction(commutes: bool) -> Reduction {
    if commutes {
        return Reduction::predefined(Operator::Sum, Primitive::U32).unwrap();
    }
    let compose = |left: &Buffer, right: &Buffer| {
        right.unpack(0, &combine(false, &left.to_vec(), &right.to_vec()))
    };
    Reduction::user(ELEMENT, false, Rc::new(compose))
}
