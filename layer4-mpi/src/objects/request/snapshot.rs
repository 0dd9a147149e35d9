//! A look at a request that changes nothing, for reports and the debugger.

use std::rc::Rc;

use super::Activity;
use crate::abi::*;
use crate::objects::communicator::Communicator;
use crate::objects::rank::Rank;

pub struct Snapshot {
    /// `None` while a persistent request is inactive.
    pub activity: Option<Activity>,
    pub is_persistent: bool,
    /// What it was started on, if that is a communicator that still has its handle.
    pub comm: Option<Rc<Communicator>>,
}

impl Rank {
    pub fn snapshot_of(&self, handle: MPI_Request) -> Option<Snapshot> {
        let snapshot = self.requests.with("", handle, |request| Snapshot {
            activity: request.activity.clone(),
            is_persistent: request.persistent.is_some(),
            comm: (request.owner.as_ref())
                .and_then(|owner| self.communicators.peek(MPI_Comm(owner.handle_bits()))),
        });
        snapshot.ok()
    }
}
