//! The queues of the window that was freed last, kept for the next among the same ranks.
//!
//! Mapping them takes far longer than the rest of `MPI_Win_create`, and some programs make a window
//! for each exchange.

use super::Nearby;
use super::queue::Areas;
use crate::abi::MPI_IDENT;
use crate::objects::communicator::Communicator;
use crate::objects::group::Group;

pub struct Spare {
    /// That window's. With the group, it names the queues alike on every rank.
    pub context: u64,
    group: Group,
    pub areas: Areas,
}

impl Spare {
    /// `nearby` is closed, so no origin will touch this rank's queues again.
    pub fn of(nearby: &Nearby) -> Spare {
        nearby.areas.clear(nearby.me);
        let Communicator { context, group, .. } = &*nearby.comm;
        Spare { context: *context, group: group.clone(), areas: nearby.areas.clone() }
    }

    pub fn suits(&self, comm: &Communicator) -> bool {
        self.group.compare(&comm.group) == MPI_IDENT
    }
}
