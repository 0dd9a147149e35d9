//! A communicator's collectives: from a call, to the module that takes it, to running code.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use glass_btl::Event;

use crate::framework::Selected;
use crate::{Call, Choice, Communicator, Failure, Operation, Rule, Style, Team, Work, packing};

/// The collective operations of one communicator.
pub struct Collectives {
    communicator: Communicator,
    /// Highest priority first. Most communicators never run a collective, so they are asked late.
    modules: OnceCell<Vec<Selected>>,
    nonblocking_calls: Cell<u32>,
    persistent_calls: Cell<u32>,
    /// The rule last announced, in words. A loop repeats it, and writing it out takes as long as a call.
    last_rule: Cell<Option<Box<(Rule, String)>>>,
}

/// Who takes a call, and how.
#[derive(Clone, Copy)]
struct Decision {
    module: usize,
    choice: Choice,
}

impl Collectives {
    /// Sends no message, and takes the same short time for any number of ranks.
    pub fn new(communicator: Communicator) -> Rc<Collectives> {
        let collectives = Rc::new(Collectives {
            communicator,
            modules: OnceCell::new(),
            nonblocking_calls: Cell::new(0),
            persistent_calls: Cell::new(0),
            last_rule: Cell::new(None),
        });
        if collectives.communicator.framework.is_watched() {
            collectives.modules();
        }
        collectives
    }

    /// The communicator that this was made for.
    pub fn communicator(&self) -> &Communicator {
        &self.communicator
    }

    /// A blocking call.
    // ANCHOR: run
    pub fn run(&self, call: &Call) -> Result<(), Failure> {
        let tag = self.next_tag(call.operation(), Style::Blocking);
        let team = Team::new(&self.communicator, tag, Style::Blocking);
        if self.has_run_at_once(&team, call) {
            return team.outcome();
        }
        self.let_modules_set_up(&team, call)?;
        let decision = self.decide(call, Style::Blocking)?;
        self.communicator.progress.block_on(self.start(&team, call, &decision))?;
        team.outcome()
    }
    // ANCHOR_END: run

    /// [`Collectives::run`] as a future, for ranks that share a thread.
    pub async fn run_async(&self, call: &Call) -> Result<(), Failure> {
        let tag = self.next_tag(call.operation(), Style::Blocking);
        let team = Team::new(&self.communicator, tag, Style::Blocking);
        self.step_of(&team, call).await;
        team.outcome()
    }

    /// Prepares a nonblocking or persistent call. Nothing moves until [`Plan::start`].
    pub fn plan(self: &Rc<Self>, call: Call, style: Style) -> Result<Rc<Plan>, Failure> {
        let decision = self.decide(&call, style)?;
        let tag = self.next_tag(call.operation(), style);
        Ok(Rc::new(Plan { collectives: self.clone(), call, style, tag, decision }))
    }

    /// For a component that works through [parts](Communicator::part) of its communicator: carries
    /// out `call` on this part, as one step of the call that `outer` is running.
    pub async fn step_of(&self, outer: &Team<'_>, call: &Call) {
        let team = Team::new(&self.communicator, outer.tag(), outer.style());
        if outer.style() == Style::Blocking {
            let places = 0..self.modules().len();
            for setup in places.filter_map(|place| self.setup_of(place, &team, call)) {
                setup.await;
            }
        }
        match team.outcome().and_then(|()| self.decide(call, outer.style())) {
            Ok(decision) => {
                team.inherit_failure(outer);
                self.start(&team, call, &decision).await;
            }
            Err(failure) => team.fail(failure),
        }
        team.outcome().unwrap_or_else(|failure| outer.fail(failure));
    }

    /// Each component that would take `call`, with its choice. The first is the one that gets it.
    pub fn offers(&self, call: &Call, style: Style) -> impl Iterator<Item = (&str, Choice)> {
        let offers = self.modules().iter().filter_map(move |selected| {
            Some((selected.component.name(), selected.choose(&self.communicator, call, style)?))
        });
        let mut seen = BTreeSet::new();
        offers.filter(move |&(component, _)| seen.insert(component))
    }

    /// The selected components, highest priority first, each with the operations that it serves.
    #[doc(hidden)]
    pub fn components(&self) -> Vec<(&str, Vec<Operation>)> {
        let mut seen = BTreeSet::new();
        // A component whose algorithm is forced is also listed out of turn, at the front.
        let last_places = self.modules().iter().rev().filter(|it| seen.insert(it.component.name()));
        let mut components =
            Vec::from_iter(last_places.map(|Selected { component, module, .. }| {
                (
                    component.name(),
                    Operation::ALL.iter().copied().filter(|&it| module.serves(it)).collect(),
                )
            }));
        components.reverse();
        components
    }

    #[inline]
    fn modules(&self) -> &[Selected] {
        self.modules.get_or_init(|| self.communicator.framework.select(&self.communicator))
    }

    #[inline]
    fn has_run_at_once(&self, team: &Team, call: &Call) -> bool {
        !self.communicator.progress.runtime().events.is_on()
            && self.modules().first().is_some_and(|first| first.module.run_at_once(team, call))
    }

    #[inline]
    fn let_modules_set_up(&self, team: &Team, call: &Call) -> Result<(), Failure> {
        for place in 0..self.modules().len() {
            if let Some(setup) = self.setup_of(place, team, call) {
                self.communicator.progress.block_on(setup)?;
                team.outcome()?;
            }
        }
        Ok(())
    }

    /// What a module must do before a blocking call, unless one ahead of it will take that anyway.
    #[inline(always)]
    fn setup_of<'a>(&'a self, place: usize, team: &'a Team, call: &'a Call) -> Option<Work<'a>> {
        self.modules()[place].set_up(team, call).filter(|_| self.all_decline(place, call))
    }

    #[cold]
    fn all_decline(&self, modules: usize, call: &Call) -> bool {
        let choice =
            |selected: &Selected| selected.choose(&self.communicator, call, Style::Blocking);
        self.modules()[..modules].iter().find_map(choice).is_none()
    }

    /// Offers the call to each module in turn, until one takes it.
    // ANCHOR: decide
    #[inline]
    fn decide(&self, call: &Call, style: Style) -> Result<Decision, Failure> {
        for (module, selected) in self.modules().iter().enumerate() {
            if let Some(choice) = selected.choose(&self.communicator, call, style) {
                return Ok(Decision { module, choice });
            }
        }
        Err(self.unserved(call.operation(), style))
    }
    // ANCHOR_END: decide

    #[inline]
    fn start<'a>(&'a self, team: &'a Team, call: &'a Call, decision: &'a Decision) -> Work<'a> {
        let Selected { component, module, .. } = &self.modules()[decision.module];
        if self.communicator.progress.runtime().events.is_on() {
            self.announce(team, call.operation(), component.name(), &decision.choice);
        }
        if packing::is_needed(call) {
            return Box::pin(packing::around(&**module, team, call, &decision.choice));
        }
        module.start(team, call, &decision.choice)
    }

    /// Blocking calls follow one another, so the operation's number will do. Others overlap, and
    /// each needs its own. Every rank makes the calls in the same order, so all count alike.
    // ANCHOR: tags
    #[inline]
    fn next_tag(&self, operation: Operation, style: Style) -> i32 {
        const RANGE: u32 = 1 << 29;
        let count = |calls: &Cell<u32>| calls.replace((calls.get() + 1) % RANGE);
        let tag = match style {
            Style::Blocking => operation as u32,
            Style::Nonblocking => RANGE + count(&self.nonblocking_calls),
            Style::Persistent => 2 * RANGE + count(&self.persistent_calls),
        };
        tag as i32
    }
    // ANCHOR_END: tags

    #[cold]
    fn announce(&self, team: &Team, operation: Operation, component: &str, choice: &Choice) {
        let (operation, algorithm) = (operation.name(), choice.algorithm.name());
        let same = self.last_rule.take().filter(|last| last.0 == choice.rule);
        let last = same.unwrap_or_else(|| Box::new((choice.rule, choice.rule.to_string())));
        let events = &self.communicator.progress.runtime().events;
        let context = self.communicator.context | 1;
        events.emit(|| Event::Team { context, tag: team.tag(), size: team.size() });
        events.emit(|| Event::Collective { operation, component, algorithm, rule: &last.1 });
        self.last_rule.set(Some(last));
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

/// A call whose tag, component and algorithm are fixed. It keeps its communicator alive.
pub struct Plan {
    collectives: Rc<Collectives>,
    call: Call,
    style: Style,
    tag: i32,
    decision: Decision,
}

impl Plan {
    /// One run of the call, for [`Progress::spawn`](glass_pml::Progress::spawn). Let it finish
    /// before starting the same plan again.
    // ANCHOR: start
    pub async fn start(self: Rc<Self>) -> Result<(), Failure> {
        let team = Team::new(&self.collectives.communicator, self.tag, self.style);
        self.collectives.start(&team, &self.call, &self.decision).await;
        team.outcome()
    }
    // ANCHOR_END: start
}
