//! `tuned`: picks the algorithm that suits the number of ranks and the size of the data.

mod cutoff;
mod dynamic;
mod fixed;
mod rules;

use std::borrow::Cow;
use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use self::dynamic::Dynamic;
use self::fixed::Cutoffs;
pub use self::rules::size_in_rules;
use self::rules::{Rules, Spread};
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

    /// The decisions for one communicator, or the reason why there are none.
    pub fn module_for(
        self: Rc<Self>,
        communicator: &Communicator,
    ) -> Result<TunedModule, Cow<'static, str>> {
        super::within_one_group(communicator)?;
        let spread = match self.minds_hosts() {
            true => Spread::of(communicator).map_err(|error| error.to_string())?,
            false => Spread::Mixed,
        };
        Ok(TunedModule { tuned: self, ranks: communicator.size(), spread })
    }

    /// Does a rule depend on how the ranks are spread over hosts?
    pub fn minds_hosts(&self) -> bool {
        self.rules().is_some_and(Rules::mind_hosts)
    }

    fn rules(&self) -> Option<&Rules> {
        self.dynamic.as_ref()?.rules.as_ref()
    }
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
        Ok(Rc::new(self.module_for(communicator)?))
    }

    fn digest_of(&self, param: &Param) -> Option<u64> {
        self.rules().filter(|_| param.name == dynamic::RULES_FILE.name).map(Rules::digest)
    }
}

pub(crate) struct TunedModule {
    tuned: Rc<Tuned>,
    ranks: usize,
    spread: Spread,
}

impl TunedModule {
    /// The user's choice if there is one and it fits, and otherwise that of the fixed rules.
    // ANCHOR: decide
    #[inline]
    pub fn decide(&self, call: &Call) -> Option<Choice> {
        let fixed = fixed::decide(&self.tuned.cutoffs, call, self.ranks)?;
        Some(match &self.tuned.dynamic {
            None => fixed,
            Some(dynamic) => dynamic.overrule(fixed, call, self.ranks, self.spread),
        })
    }
    // ANCHOR_END: decide
}

impl Module for TunedModule {
    fn serves(&self, operation: Operation) -> bool {
        !catalogue(operation).is_empty()
    }

    fn has_orders_for(&self, operation: Operation) -> bool {
        let dynamic = self.tuned.dynamic.as_ref();
        self.ranks > 1 && dynamic.is_some_and(|dynamic| dynamic.mentions(operation))
    }

    fn is_settled(&self) -> bool {
        true
    }

    fn choose(&self, _: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        match style {
            Style::Blocking => self.decide(call),
            Style::Nonblocking | Style::Persistent => None,
        }
    }

    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, choice: &'a Choice) -> Work<'a> {
        algorithms::start(team, call, choice)
    }
}
