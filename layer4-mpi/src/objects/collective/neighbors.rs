//! The arguments of the calls that move data along the edges of a virtual topology.

use glass_coll::Operation;
use glass_pml::Buffer;

use super::{Block, Blocks, Checked, Collective};
use crate::base::error::Result;
use crate::base::pointer::Integer;

impl Collective<'_> {
    pub fn neighbor_allgather(&self, send: Block, recv: Block) -> Result<Checked> {
        let (sends, receives) = (|len| self.repeated(send, len), |len| self.cut(recv, len));
        self.along_edges(Operation::NeighborAllgather, sends, receives)
    }

    pub fn neighbor_allgatherv(
        &self,
        send: Block,
        recv: Blocks<impl Integer, impl Integer>,
    ) -> Result<Checked> {
        let receives = |len| self.list(recv.with_displs(), len);
        self.along_edges(Operation::NeighborAllgatherv, |len| self.repeated(send, len), receives)
    }

    pub fn neighbor_alltoall(&self, send: Block, recv: Block) -> Result<Checked> {
        let (sends, receives) = (|len| self.cut(send, len), |len| self.cut(recv, len));
        self.along_edges(Operation::NeighborAlltoall, sends, receives)
    }

    pub fn neighbor_alltoallv<C: Integer, D: Integer>(
        &self,
        send: Blocks<C, D>,
        recv: Blocks<C, D>,
    ) -> Result<Checked> {
        let (sends, receives) = (|len| self.list(send, len), |len| self.list(recv, len));
        self.along_edges(Operation::NeighborAlltoallv, sends, receives)
    }

    pub fn neighbor_alltoallw<C: Integer, D: Integer>(
        &self,
        send: Blocks<C, D>,
        recv: Blocks<C, D>,
    ) -> Result<Checked> {
        let (sends, receives) = (|len| self.list(send, len), |len| self.list(recv, len));
        self.along_edges(Operation::NeighborAlltoallw, sends, receives)
    }

    /// Pairs each neighbour with its block. The closures make a list of so many blocks.
    fn along_edges(
        &self,
        operation: Operation,
        sends: impl FnOnce(usize) -> Result<Vec<Buffer>>,
        receives: impl FnOnce(usize) -> Result<Vec<Buffer>>,
    ) -> Result<Checked> {
        let (sources, destinations) = self.comm.neighbors()?;
        let sends = Vec::from_iter(sends(destinations.len())?.into_iter().zip(destinations));
        let mut receives = Vec::from_iter(receives(sources.len())?.into_iter().zip(sources));
        // In a short periodic dimension both neighbours are one rank. What it sends downwards, and
        // so first, arrives here from above.
        if self.comm.is_cartesian() {
            receives.chunks_exact_mut(2).for_each(<[_]>::reverse);
        }
        let without_proc_null = |edges: Vec<(Buffer, i32)>| {
            let edge = |(block, rank)| Some((usize::try_from(rank).ok()?, block));
            edges.into_iter().filter_map(edge).collect()
        };
        let (sends, receives) = (without_proc_null(sends), without_proc_null(receives));
        Ok(Checked::Neighbor { operation, sends, receives })
    }

    fn repeated(&self, block: Block, times: usize) -> Result<Vec<Buffer>> {
        Ok(vec![self.several(block, times.min(1))?; times])
    }

    fn cut(&self, block: Block, blocks: usize) -> Result<Vec<Buffer>> {
        let all = self.several(block, blocks)?;
        let len = all.len() / blocks.max(1);
        Ok((0..blocks).map(|index| all.slice(index * len..(index + 1) * len)).collect())
    }
}
