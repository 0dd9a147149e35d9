//! `libnbc`: nonblocking and persistent calls.
//!
//! Open MPI's component of this name compiles each algorithm a second time, into a schedule. Here an
//! algorithm is a future already, so this one only borrows the decisions of `tuned` and `basic`.

use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use super::basic;
use super::tuned::{Tuned, TunedModule};
use crate::algorithms;
use crate::{Call, Choice, Communicator, Component, Module, Offer, Operation, Style, Team, Work};

pub(super) const PRIORITY: Param = super::priority("coll_libnbc_priority", "10");

pub(super) struct Libnbc {
    priority: i64,
    tuned: Rc<Tuned>,
}

impl Libnbc {
    pub fn open(params: &Params, tuned: Rc<Tuned>) -> Result<Libnbc> {
        Ok(Libnbc { priority: params.int(&PRIORITY)?, tuned })
    }
}

impl Component for Libnbc {
    fn name(&self) -> &str {
        "libnbc"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        vec![PRIORITY]
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        Ok(Rc::new(LibnbcModule { tuned: self.tuned.clone().module_for(communicator)? }))
    }
}

struct LibnbcModule {
    tuned: TunedModule,
}

// ANCHOR: module
impl Module for LibnbcModule {
    fn serves(&self, _: Operation) -> bool {
        true
    }

    fn has_orders_for(&self, operation: Operation) -> bool {
        self.tuned.has_orders_for(operation)
    }

    fn choose(&self, _: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        if style == Style::Blocking {
            return None;
        }
        self.tuned.decide(call).or_else(|| Some(basic::simplest(call)))
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        algorithms::start(team, call, choice)
    }
}
// ANCHOR_END: module
