//! The arguments of the calls that move data from every rank to every rank.

use glass_pml::Buffer;

use super::blocks::keep_apart;
use super::{Block, Blocks, Checked, Collective};
use crate::base::error::Result;
use crate::base::pointer::Integer;

impl Collective<'_> {
    #[inline]
    pub fn allgather(&self, send: Block, recv: Block) -> Result<Checked> {
        let send = self.unless_in_place(send, 1)?;
        let recv = self.several(recv, self.partners())?;
        self.keep_out_of(send.as_ref(), &recv)?;
        Ok(Checked::Allgather { send, recv })
    }

    pub fn allgatherv(
        &self,
        send: Block,
        recv: Blocks<impl Integer, impl Integer>,
    ) -> Result<Checked> {
        let send = self.unless_in_place(send, 1)?;
        let recv = self.list(recv.with_displs(), self.partners())?;
        self.keep_out_of_list(send.as_ref(), &recv)?;
        Ok(Checked::Allgatherv { send, recv })
    }

    #[inline]
    pub fn alltoall(&self, send: Block, recv: Block) -> Result<Checked> {
        let send = self.unless_in_place(send, self.partners())?;
        let recv = self.several(recv, self.partners())?;
        keep_apart(send.as_ref(), &recv)?;
        Ok(Checked::Alltoall { send, recv })
    }

    pub fn alltoallv<C: Integer, D: Integer>(
        &self,
        send: Blocks<C, D>,
        recv: Blocks<C, D>,
    ) -> Result<Checked> {
        let (send, recv) = self.both_lists(send, recv)?;
        Ok(Checked::Alltoallv { send, recv })
    }

    pub fn alltoallw<C: Integer, D: Integer>(
        &self,
        send: Blocks<C, D>,
        recv: Blocks<C, D>,
    ) -> Result<Checked> {
        let (send, recv) = self.both_lists(send, recv)?;
        Ok(Checked::Alltoallw { send, recv })
    }

    fn both_lists<C: Integer, D: Integer>(
        &self,
        send: Blocks<C, D>,
        recv: Blocks<C, D>,
    ) -> Result<(Option<Vec<Buffer>>, Vec<Buffer>)> {
        let send = self.list_unless_in_place(send)?;
        let recv = self.list(recv, self.partners())?;
        for (send, recv) in send.iter().flatten().zip(&recv) {
            keep_apart(Some(send), recv)?;
        }
        Ok((send, recv))
    }
}
