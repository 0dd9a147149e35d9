//! Blocking collectives for the library's own use, as when it makes a communicator or a window.
//!
//! On an intercommunicator they mean what the standard's calls mean there: each group hears from
//! the other. For a nonblocking one, use [`Communicator::collectives`].

use glass_coll::{Call, Operands, Operator, Reduction, Root};
use glass_pml::{Buffer, Primitive};

use crate::communicator::Communicator;
use crate::error::Result;

impl Communicator {
    /// Returns once every rank has called it.
    #[inline]
    pub fn barrier(&self) -> Result {
        Ok(self.collectives().run(&Call::Barrier)?)
    }

    /// Gives every rank the root's `bytes`. All pass the same length.
    pub fn bcast_bytes(&self, bytes: &mut [u8], root: Root) -> Result {
        let data = Buffer::from_bytes(bytes);
        self.collectives().run(&Call::Bcast { data: data.clone(), root })?;
        data.pack(0, bytes);
        Ok(())
    }

    /// Every rank's `mine`, end to end in rank order. All pass the same length.
    pub fn allgather_bytes(&self, mine: &[u8]) -> Result<Vec<u8>> {
        let all = Buffer::scratch(mine.len() * self.partners().size() as usize);
        let send = Some(Buffer::from_bytes(mine));
        self.collectives().run(&Call::Allgather { send, recv: all.clone() })?;
        Ok(all.to_vec())
    }

    /// Combines every rank's numbers, place by place, with an operator that suits integers.
    pub fn allreduce_numbers<const N: usize>(
        &self,
        mine: [i64; N],
        operator: Operator,
    ) -> Result<[i64; N]> {
        let op = Reduction::predefined(operator, Primitive::I64).expect("it suits integers");
        let mut bytes = mine.map(i64::to_ne_bytes);
        let send = Some(Buffer::from_bytes(bytes.as_flattened()));
        let recv = Buffer::scratch(size_of_val(&bytes));
        self.collectives().run(&Call::Allreduce(Operands { send, recv: recv.clone(), op }))?;
        recv.pack(0, bytes.as_flattened_mut());
        Ok(bytes.map(i64::from_ne_bytes))
    }
}
