//! A communicator's collectives: from a call, to the module that takes it, to running code.

mod cache;
mod decide;
mod inspect;
mod plan;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use self::cache::Cache;
pub use self::plan::Plan;
use crate::framework::Selected;
use crate::mismatch::{Awaited, Ledger};
use crate::{Call, Choice, Communicator, Failure, Rule, Style, Team, Work, packing};

/// The collective operations of one communicator.
pub struct Collectives {
    communicator: Communicator,
    /// Highest priority first. Most communicators never run a collective, so they are asked late.
    modules: OnceCell<Vec<Selected>>,
    cache: Cache,
    ledger: OnceCell<Rc<Ledger>>,
    nonblocking_calls: Cell<u32>,
    persistent_calls: Cell<u32>,
    /// Counted only while a tool listens.
    announced_calls: Cell<u64>,
    /// The rule last announced, in words. A loop repeats it, and writing it out takes as long as a call.
    last_rule: Cell<Option<Box<(Rule, String)>>>,
}

/// Who takes a call, and how.
#[derive(Clone, Copy)]
struct Decision {
    /// A place in `modules`.
    module: usize,
    choice: Choice,
}

impl Collectives {
    /// The communicator that this was made for.
    pub fn communicator(&self) -> &Communicator {
        &self.communicator
    }

    /// A blocking call.
    // ANCHOR: run
    pub fn run(&self, call: &Call) -> Result<(), Failure> {
        // Blocking calls follow one another, so the operation's number will do as their tag.
        let team = Team::new(&self.communicator, call.operation() as i32, Style::Blocking);
        let team = team.noting(self.record(call));
        let decision = match self.cache.get(call, self.communicator.size()) {
            Some(decision) => decision,
            None => self.decide(&team, call)?,
        };
        let progress = &self.communicator.progress;
        progress.block_on(self.start(&team, call, &decision))?;
        team.outcome()
    }
    // ANCHOR_END: run

    #[inline]
    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, decision: &'a Decision) -> Work<'a> {
        if self.communicator.progress.runtime().events.is_on() {
            self.announce(team, call, decision);
        }
        let module = &*self.modules()[decision.module].module;
        if packing::is_needed(call) {
            return Box::pin(packing::around(module, team, call, &decision.choice));
        }
        module.start(team, call, &decision.choice)
    }

    /// Remembers a blocking call's size, in case the ranks' differ. A barrier has none.
    #[inline]
    fn record(&self, call: &Call) -> Option<&Awaited> {
        if matches!(call, Call::Barrier) {
            return None;
        }
        self.ledger().record(call, Style::Blocking);
        Some(&self.ledger().awaited)
    }

    #[inline]
    fn ledger(&self) -> &Ledger {
        self.ledger.get_or_init(|| Ledger::open(&self.communicator))
    }

    #[inline]
    fn modules(&self) -> &[Selected] {
        self.modules.get_or_init(|| self.communicator.framework.select(&self.communicator))
    }
}
