//! `self`: on a communicator of one rank, every collective is at most a copy.

use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use crate::{Algorithm, Call, Choice, Communicator, Component, Module, Offer};
use crate::{Operands, Operation, Style, Team, Work};

pub(super) const PRIORITY: Param = super::priority("coll_self_priority", "75");

pub(super) struct SelfColl {
    priority: i64,
}

impl SelfColl {
    pub fn open(params: &Params) -> Result<SelfColl> {
        Ok(SelfColl { priority: params.int(&PRIORITY)? })
    }
}

impl Component for SelfColl {
    fn name(&self) -> &str {
        "self"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        vec![PRIORITY]
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        if communicator.size() > 1 {
            return Err("there is more than one rank".into());
        }
        super::within_one_group(communicator)?;
        Ok(self)
    }
}

impl Module for SelfColl {
    /// A lone rank can be its own neighbour, several times over, and that takes matching.
    fn serves(&self, operation: Operation) -> bool {
        !operation.is_neighborhood()
    }

    fn choose(&self, _: &Communicator, _: &Call, _: Style) -> Option<Choice> {
        Some(Algorithm::Own("copy").because("there is only one rank"))
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, _: &'a Choice) -> Work<'a> {
        Box::pin(copy(team, call))
    }
}

async fn copy(team: &Team<'_>, call: &Call) {
    match call {
        Call::Gather { send: Some(send), recv, .. }
        | Call::Scatter { send, recv: Some(recv), .. }
        | Call::Allgather { send: Some(send), recv }
        | Call::Alltoall { send: Some(send), recv } => team.copy(send, recv),
        Call::Gatherv { send: Some(send), recv, .. }
        | Call::Allgatherv { send: Some(send), recv } => team.copy(send, &recv[0]),
        Call::Scatterv { send, recv: Some(recv), .. } => team.copy(&send[0], recv),
        Call::Alltoallv { send: Some(send), recv } | Call::Alltoallw { send: Some(send), recv } => {
            team.copy(&send[0], &recv[0]);
        }
        // Rank 0 gets no result from an exclusive scan.
        Call::Exscan(_) => {}
        _ => {
            if let Some(Operands { send: Some(send), recv, .. }) = call.operands() {
                team.copy(send, recv);
            }
        }
    }
}
