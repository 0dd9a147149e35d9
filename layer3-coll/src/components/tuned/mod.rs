//! `tuned`: picks the algorithm that suits the number of ranks and the size of the data.

mod cutoffs;
mod dynamic;
mod fixed;

use std::rc::Rc;

use glass_btl::Result;
use glass_btl::mca::{Param, Params};

use self::cutoffs::Cutoffs;
use self::dynamic::Dynamic;
use crate::algorithms::{self, catalogue};
use crate::{Call, Choice, Communicator, Component, Module, Offer, Operation, Style, Team, Work};

const PRIORITY: Param = super::priority("coll_tuned_priority", "30");

pub(super) fn params() -> Vec<Param> {
    [vec![PRIORITY], dynamic::params(), Cutoffs::params()].concat()
}

pub(crate) struct Tuned {
    priority: i64,
    cutoffs: Cutoffs,
    /// What the user asked for, if anything.
    dynamic: Option<Dynamic>,
}

impl Tuned {
    pub fn open(params: &Params) -> Result<Tuned> {
        let (cutoffs, dynamic) = (Cutoffs::read(params)?, Dynamic::read(params)?);
        Ok(Tuned { priority: params.int(&PRIORITY)?, cutoffs, dynamic })
    }

    /// The user's choice if there is one and it fits, and otherwise that of the fixed rules.
    // ANCHOR: decide
    #[inline]
    pub fn decide(&self, call: &Call, ranks: usize) -> Option<Choice> {
        let fixed = fixed::decide(&self.cutoffs, call, ranks)?;
        Some(match &self.dynamic {
            None => fixed,
            Some(dynamic) => dynamic.overrule(fixed, call, ranks),
        })
    }
    // ANCHOR_END: decide
}

impl Component for Tuned {
    fn name(&self) -> &str {
        "tuned"
    }

    fn priority(&self) -> i64 {
        self.priority
    }

    fn params(&self) -> Vec<Param> {
        params()
    }

    fn query(self: Rc<Self>, communicator: &Communicator) -> Offer {
        super::offer_within_one_group(self, communicator)
    }
}

// ANCHOR: module
impl Module for Tuned {
    fn serves(&self, operation: Operation) -> bool {
        !catalogue(operation).is_empty()
    }

    fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        match style {
            Style::Blocking => self.decide(call, communicator.size()),
            Style::Nonblocking | Style::Persistent => None,
        }
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        algorithms::start(team, call, choice)
    }
}
// ANCHOR_END: module
