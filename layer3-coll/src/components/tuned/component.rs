//! The component: its parameters, and the module that it offers a communicator.

use std::borrow::Cow;
use std::rc::Rc;

use glass_btl::Result;
use glass_runtime::mca::{Param, Params};

use super::TunedModule;
use super::dynamic::{self, Dynamic};
use super::fixed::Cutoffs;
use super::rules::{Rules, Spread};
use crate::{Communicator, Component, Offer};

const PRIORITY: Param = crate::components::priority("coll_tuned_priority", "30");

pub(crate) fn params() -> Vec<Param> {
    [vec![PRIORITY], dynamic::params(), Cutoffs::params()].concat()
}

pub(crate) struct Tuned {
    priority: i64,
    pub(super) cutoffs: Cutoffs,
    /// What the user asked for, if anything.
    pub(super) dynamic: Option<Dynamic>,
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
        crate::components::within_one_group(communicator)?;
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
