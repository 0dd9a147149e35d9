//! What a decision may ask about a call's data: how much there is, and how it is combined.

use glass_pml::Buffer;

use crate::{Call, Reduction};

/// The arguments of a reduction. The buffers may have gaps; a module is handed packed ones.
#[derive(Clone)]
pub struct Operands {
    /// This rank's contribution. With `None`, it is in `recv`.
    pub send: Option<Buffer>,
    /// Where the result goes.
    pub recv: Buffer,
    /// What to combine the elements with.
    pub op: Reduction,
}

impl Operands {
    /// This rank's contribution, wherever it is.
    #[inline]
    pub fn input(&self) -> &Buffer {
        self.send.as_ref().unwrap_or(&self.recv)
    }
}

impl Call {
    /// The size to decide by, on an intracommunicator of `ranks`: a reduction's whole vector, or
    /// else one rank's block. Ranks may use different datatypes, but they all get this same number.
    /// It is 0 for the forms in which no rank knows the others' sizes.
    #[inline]
    pub fn bytes(&self, ranks: usize) -> usize {
        match self {
            Call::Bcast { data, .. } => data.len(),
            Call::Gather { send: Some(block), .. } | Call::Scatter { recv: Some(block), .. } => {
                block.len()
            }
            Call::Gather { recv: all, .. }
            | Call::Scatter { send: all, .. }
            | Call::Allgather { recv: all, .. }
            | Call::Alltoall { recv: all, .. } => all.len() / ranks,
            Call::Allgatherv { recv, .. } => recv.iter().map(Buffer::len).sum::<usize>() / ranks,
            _ => self.operands().map_or(0, |operands| operands.input().len()),
        }
    }

    /// The operands, if this is a reduction.
    #[inline]
    pub fn operands(&self) -> Option<&Operands> {
        match self {
            Call::Reduce { operands, .. }
            | Call::Allreduce(operands)
            | Call::ReduceScatter { operands, .. }
            | Call::ReduceScatterBlock(operands)
            | Call::Scan(operands)
            | Call::Exscan(operands) => Some(operands),
            _ => None,
        }
    }

    /// May the ranks' contributions be combined in any order?
    #[inline]
    pub fn is_commutative(&self) -> bool {
        self.operands().is_none_or(|operands| operands.op.is_commutative())
    }
}
