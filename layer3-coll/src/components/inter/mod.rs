//! `inter`: collectives between the two groups of an intercommunicator.
//!
//! Each group gets its result from the other group's data. Mostly rank 0 speaks for its group, and
//! an ordinary collective inside the group does the rest.

mod leaders;

use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use crate::{Algorithm, Call, Choice, Collectives, Communicator, Component, Module, Offer};
use crate::{Operation, Style, Team, Work};

/// Tells the local group's own messages from those of other parts of the communicator.
const LOCAL_GROUP: u64 = u64::from_be_bytes(*b"\0\0\0inter");

pub(super) const PRIORITY: Param = super::priority("coll_inter_priority", "40");

pub(super) struct Inter {
    priority: i64,
}

impl Inter {
    pub fn open(params: &Params) -> Result<Inter> {
        Ok(Inter { priority: params.int(&PRIORITY)? })
    }
}

impl Component for Inter {
    fn name(&self) -> &str {
        "inter"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        vec![PRIORITY]
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        if communicator.remote.is_none() {
            return Err("this is not an intercommunicator".into());
        }
        let local = communicator.part(LOCAL_GROUP, communicator.members.clone(), communicator.rank);
        Ok(Rc::new(InterModule { local: Collectives::new(local) }))
    }
}

struct InterModule {
    local: Rc<Collectives>,
}

impl Module for InterModule {
    /// The standard defines neither scans nor topologies between two groups.
    fn serves(&self, operation: Operation) -> bool {
        !operation.is_neighborhood() && !matches!(operation, Operation::Scan | Operation::Exscan)
    }

    fn choose(&self, _: &Communicator, call: &Call, _: Style) -> Option<Choice> {
        use Operation::{Alltoall, Alltoallv, Alltoallw, Gather, Gatherv, Scatter, Scatterv};
        Some(match call.operation() {
            Gather | Gatherv | Scatter | Scatterv | Alltoall | Alltoallv | Alltoallw => {
                Algorithm::Linear.because("each block has one sender and one receiver")
            }
            _ => Algorithm::Own("leaders").because("rank 0 can speak for its whole group"),
        })
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, _: &'a Choice) -> Work<'a> {
        Box::pin(leaders::Groups { remote: team, local: &self.local }.run(call))
    }
}
