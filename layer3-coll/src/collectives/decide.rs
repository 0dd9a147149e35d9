//! Deciding who takes a call: the first module that wants it.

use std::cell::Cell;
use std::rc::Rc;

use super::{Collectives, Decision};
use crate::framework::Selected;
use crate::{Call, Choice, Communicator, Failure, Operation, Style, Team};

impl Collectives {
    /// Sends no message, and takes the same short time for any number of ranks.
    pub fn new(communicator: Communicator) -> Rc<Collectives> {
        let (modules, cache, nonblocking_calls, persistent_calls, last_rule) = Default::default();
        let collectives = Rc::new(Collectives {
            communicator,
            modules,
            cache,
            ledger: Default::default(),
            nonblocking_calls,
            persistent_calls,
            announced_calls: Cell::new(0),
            last_rule,
        });
        if collectives.communicator.framework.is_watched() {
            collectives.modules();
        }
        collectives
    }

    /// Offers the call to each module in turn, until one takes it.
    // ANCHOR: decide
    pub(super) fn decide(&self, team: &Team, call: &Call) -> Result<Decision, Failure> {
        for (place, selected) in self.modules().iter().enumerate() {
            if let Some(set_up) = selected.set_up(team, call) {
                self.begin_set_up(team, selected);
                self.communicator.progress.block_on(set_up)?;
                team.outcome()?;
            }
            if let Some(choice) = selected.choose(&self.communicator, call, team.style()) {
                return Ok(self.remember(team, call, place, choice));
            }
        }
        Err(self.unserved(call.operation(), team.style()))
    }
    // ANCHOR_END: decide

    /// [`Collectives::run`] as a future, for ranks that share a thread.
    pub async fn run_async(&self, call: &Call) -> Result<(), Failure> {
        let team = Team::new(&self.communicator, call.operation() as i32, Style::Blocking);
        self.step_of(&team, call).await;
        team.outcome()
    }

    /// For a component that works through [parts](Communicator::part) of its communicator: carries
    /// out `call` on this part, as one step of the call that `outer` is running.
    pub async fn step_of(&self, outer: &Team<'_>, call: &Call) {
        let team = Team::new(&self.communicator, outer.tag(), outer.style()).noting(outer.awaited);
        match self.decide_async(&team, call).await {
            Ok(decision) => {
                team.inherit_failure(outer);
                self.start(&team, call, &decision).await;
            }
            Err(failure) => team.fail(failure),
        }
        team.outcome().unwrap_or_else(|failure| outer.fail(failure));
    }

    /// The cache and [`Collectives::decide`], for a caller that must not block during a set-up.
    async fn decide_async(&self, team: &Team<'_>, call: &Call) -> Result<Decision, Failure> {
        let cached = self.cache.get(call, self.communicator.size());
        if let Some(decision) = cached.filter(|_| team.style() == Style::Blocking) {
            return Ok(decision);
        }
        for (place, selected) in self.modules().iter().enumerate() {
            if let Some(set_up) = selected.set_up(team, call) {
                self.begin_set_up(team, selected);
                set_up.await;
                team.outcome()?;
            }
            if let Some(choice) = selected.choose(&self.communicator, call, team.style()) {
                return Ok(self.remember(team, call, place, choice));
            }
        }
        Err(self.unserved(call.operation(), team.style()))
    }

    /// A module that is set up may take calls that it passed on before.
    fn begin_set_up(&self, team: &Team, selected: &Selected) {
        self.cache.clear();
        self.announce_set_up(team, selected.component.name());
    }

    /// Caches the decision, if every module that had a say in it would say the same again.
    fn remember(&self, team: &Team, call: &Call, module: usize, choice: Choice) -> Decision {
        let (decision, asked) = (Decision { module, choice }, &self.modules()[..=module]);
        if team.style() == Style::Blocking && asked.iter().all(|it| it.is_settled(call.operation()))
        {
            self.cache.put(call, self.communicator.size(), decision);
        }
        decision
    }

    #[cold]
    pub(crate) fn unserved(&self, operation: Operation, style: Style) -> Failure {
        let remedy = match (&self.communicator.remote, style) {
            (Some(_), _) => "inter",
            (None, Style::Blocking) => "basic",
            (None, Style::Nonblocking | Style::Persistent) => "libnbc",
        };
        Failure::Unserved { operation, style, remedy }
    }
}
