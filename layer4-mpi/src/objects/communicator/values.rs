//! The collective calls that constructors make to exchange small values.

use glass_coll::Root;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::{Communicator, context};
use crate::abi::*;
use crate::base::error::{Error, Result};

/// A value that is sent as it lies in memory.
pub trait Plain: FromBytes + IntoBytes + Immutable + Copy {}
impl<T: FromBytes + IntoBytes + Immutable + Copy> Plain for T {}

impl Communicator {
    /// Each partner's value, in rank order.
    pub fn allgather_value<T: Plain>(&self, ours: T) -> Result<Vec<T>> {
        Ok(values_in(&self.allgather_bytes(ours.as_bytes())?))
    }

    /// Gives every rank the outcome of `work`, which only `leader` does.
    pub fn bcast_result_of(
        &self,
        leader: u32,
        work: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let (class, mut bytes) = match (self.rank == leader).then(work) {
            None => (MPI_SUCCESS, Vec::new()),
            Some(Ok(bytes)) => (MPI_SUCCESS, bytes),
            Some(Err(error)) if error.is_fatal() => return Err(error),
            Some(Err(error)) => (error.class(), error.to_string().into()),
        };
        let (mut header, root) = ([class as usize, bytes.len()], Root::Rank(leader as usize));
        self.bcast_bytes(header.as_mut_bytes(), root)?;
        let [class, len] = header;
        bytes.resize(len, 0);
        self.bcast_bytes(&mut bytes, root)?;
        match class as c_int {
            MPI_SUCCESS => Ok(bytes),
            class => Err(Error::new(class, String::from_utf8_lossy(&bytes))),
        }
    }

    /// The values of the local group, and those of the remote group if there is one.
    pub(super) fn allgather_on_both_sides<T: Plain>(&self, ours: T) -> Result<(Vec<T>, Vec<T>)> {
        let partners = self.allgather_value(ours)?;
        if self.remote_group.is_none() {
            return Ok((partners, Vec::new()));
        }
        let context = context::derive([self.context, context::LOCAL_SIDE]);
        let our_side = self.relative(context, self.group.clone(), self.rank, None);
        Ok((our_side.allgather_value(ours)?, partners))
    }
}

pub fn values_in<T: Plain>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).flat_map(|value| T::read_from_bytes(value).ok()).collect()
}
