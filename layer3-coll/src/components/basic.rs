//! `basic`: every blocking operation, each in the simplest way. It takes what the others leave.

use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use crate::algorithms::{self, Algorithm};
use crate::order::LINEAR_SCAN_MAX_RANKS;
use crate::{Call, Choice, Communicator, Component, Module, Offer, Operation, Style, Team, Work};

pub(super) const PRIORITY: Param = super::priority("coll_basic_priority", "10");

pub(super) struct Basic {
    priority: i64,
}

impl Basic {
    pub fn open(params: &Params) -> Result<Basic> {
        Ok(Basic { priority: params.int(&PRIORITY)? })
    }
}

impl Component for Basic {
    fn name(&self) -> &str {
        "basic"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        vec![PRIORITY]
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        super::within_one_group(communicator)?;
        Ok(self)
    }
}

impl Module for Basic {
    fn serves(&self, _: Operation) -> bool {
        true
    }

    fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        (style == Style::Blocking).then(|| match call {
            Call::Scan(operands) | Call::Exscan(operands)
                if !operands.op.is_exact() && communicator.size() > LINEAR_SCAN_MAX_RANKS =>
            {
                Algorithm::RecursiveDoubling.because("it is the simplest that keeps the order")
            }
            _ => simplest(call),
        })
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        algorithms::start(team, call, choice)
    }
}

/// The first algorithm of the operation's catalogue that fits, which is the linear one.
pub(super) fn simplest(call: &Call) -> Choice {
    if algorithms::is_alltoall_in_place(call) {
        return Algorithm::Pairwise.because("in place, blocks are swapped a pair at a time");
    }
    let first = algorithms::catalogue(call.operation()).first().unwrap_or(&Algorithm::Linear);
    first.because("it is the simplest algorithm for this operation")
}
