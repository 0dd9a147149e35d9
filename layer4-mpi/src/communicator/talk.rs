//! The collective calls that constructors make on their own account.

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::{Communicator, context};
use crate::error::Result;

/// No child has this number.
const LOCAL_SIDE: u64 = u64::MAX;

/// A value that is sent as it lies in memory.
pub trait Plain: FromBytes + IntoBytes + Immutable + Copy {}
impl<T: FromBytes + IntoBytes + Immutable + Copy> Plain for T {}

impl Communicator {
    /// Each partner's value, in rank order.
    pub fn allgather_value<T: Plain>(&self, ours: T) -> Result<Vec<T>> {
        Ok(values_in(&self.allgather_bytes(ours.as_bytes())?))
    }

    /// The values of the local group, and those of the remote group if there is one.
    pub(super) fn allgather_on_both_sides<T: Plain>(&self, ours: T) -> Result<(Vec<T>, Vec<T>)> {
        let partners = self.allgather_value(ours)?;
        if self.remote_group.is_none() {
            return Ok((partners, Vec::new()));
        }
        let context = context::derive([self.context, LOCAL_SIDE]);
        let our_side = self.relative(context, self.group.clone(), self.rank, None);
        Ok((our_side.allgather_value(ours)?, partners))
    }
}

pub fn values_in<T: Plain>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).flat_map(|value| T::read_from_bytes(value).ok()).collect()
}
