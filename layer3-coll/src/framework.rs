//! The `coll` framework: a rank's components, and which of them a communicator gets.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::rc::Rc;

use glass_btl::mca::{ComponentInfo, Kind, Param, Selection};
use glass_btl::{Event, Result, Runtime};

use crate::{Call, Choice, Communicator, Component, Module, Offer, Operation, Style};
use crate::{Team, Work, agreement, components};

pub(crate) const SELECTION: Param = Param {
    name: "coll",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "The coll components to use, such as basic,self,libnbc, or after ^ those to leave out.",
};
const VERBOSE: Param = Param {
    name: "coll_base_verbose",
    default: "0",
    kind: Kind::Int(-1, 1000),
    level: 8,
    help: "Above 0, say for each communicator why each coll component was or was not selected. \
           From 20, also say which algorithm each call runs, and why.",
};
const REPORT_CALLS_FROM: i64 = 20;

pub(crate) fn info() -> ComponentInfo {
    ComponentInfo { framework: "coll", name: "base", params: vec![SELECTION, VERBOSE] }
}

/// One rank's `coll` components, highest priority first.
pub struct Framework {
    runtime: Rc<Runtime>,
    components: Vec<Rc<dyn Component>>,
    allowed: Selection,
    verbose: bool,
}

/// A module that a communicator has taken on.
#[derive(Clone)]
pub(crate) struct Selected {
    pub component: Rc<dyn Component>,
    pub module: Rc<dyn Module>,
    /// A bit for each operation that it serves.
    operations: u32,
    /// It stands here, out of turn, only for calls whose algorithm the user has named.
    is_promoted: bool,
}

impl Selected {
    /// How the module would carry out `call`, if it takes it.
    #[inline]
    pub fn choose(&self, communicator: &Communicator, call: &Call, style: Style) -> Option<Choice> {
        if self.operations & (1 << call.operation() as u32) == 0 {
            return None;
        }
        let choice = self.module.choose(communicator, call, style)?;
        (!self.is_promoted || choice.rule.answers_an_order()).then_some(choice)
    }

    /// What the module has to do before it can choose.
    #[inline]
    pub fn set_up<'a>(&'a self, team: &'a Team, call: &'a Call) -> Option<Work<'a>> {
        let is_asked = self.operations & (1 << call.operation() as u32) != 0 && !self.is_promoted;
        is_asked.then(|| self.module.set_up(team, call))?
    }

    /// A second entry for the module, to go before all others, if it has orders from the user.
    fn promoted(&self) -> Option<Selected> {
        let operations = bits(|operation| self.module.has_orders_for(operation));
        (operations != 0).then(|| Selected { operations, is_promoted: true, ..self.clone() })
    }
}

fn bits(has: impl Fn(Operation) -> bool) -> u32 {
    Operation::ALL.iter().map(|&operation| u32::from(has(operation)) << operation as u32).sum()
}

impl Communicator {
    /// For a component that was selected, and has since found that it cannot do all it offered.
    #[cold]
    pub(crate) fn report_standing_down(&self, component: &str, why: &str) {
        let why = format!("{why} (communicator {:#x}, size {})", self.context, self.size());
        self.progress.runtime().report_selection(&VERBOSE, component, false, &why);
    }
}

impl Framework {
    /// Opens the components, which read their parameters, and writes those on this rank's card. So
    /// call it before the card is published.
    pub fn open(runtime: &Rc<Runtime>) -> Result<Rc<Framework>> {
        Framework::open_with(runtime, Vec::new())
    }

    /// [`Framework::open`], with components of the caller's own as well.
    pub fn open_with(runtime: &Rc<Runtime>, own: Vec<Rc<dyn Component>>) -> Result<Rc<Framework>> {
        let mut components = components::open(runtime)?;
        components.extend(own);
        let built_in: Vec<&str> = components.iter().map(|component| component.name()).collect();
        components.extend(crate::loadable::open_all(runtime, &built_in)?);
        components.sort_by_key(|component| Reverse(component.priority()));
        let names: Vec<&str> = components.iter().map(|component| component.name()).collect();
        let allowed = Selection::read(&runtime.params, &SELECTION, &names)?;
        let verbosity = runtime.params.int(&VERBOSE)?;
        if verbosity >= REPORT_CALLS_FROM {
            report_calls(runtime);
        }
        agreement::publish(runtime, &components)?;
        Ok(Rc::new(Framework {
            runtime: runtime.clone(),
            components,
            allowed,
            verbose: verbosity > 0,
        }))
    }

    /// Refuses settings that differ from rank 0's, with which the ranks would choose different
    /// algorithms and hang. Call it once the cards have been exchanged.
    pub fn check_settings(&self) -> Result<()> {
        agreement::check(&self.runtime, &self.components)
    }

    /// Does anyone want to hear about selection?
    pub(crate) fn is_watched(&self) -> bool {
        self.verbose || self.runtime.events.is_on()
    }

    /// Asks each component whether it can serve `communicator`.
    // ANCHOR: select
    pub(crate) fn select(&self, communicator: &Communicator) -> Vec<Selected> {
        let mut selected = Vec::new();
        for component in &self.components {
            let offer = if !self.allowed.allows(component.name()) {
                Err("the parameter coll leaves it out".into())
            } else if component.priority() < 0 {
                Err("its priority is below 0".into())
            } else {
                component.clone().query(communicator)
            };
            if self.is_watched() {
                self.report(communicator, &**component, &offer);
            }
            if let Ok(module) = offer {
                let operations = bits(|operation| module.serves(operation));
                let component = component.clone();
                selected.push(Selected { component, module, operations, is_promoted: false });
            }
        }
        let promoted = Vec::from_iter(selected.iter().filter_map(Selected::promoted));
        [promoted, selected].concat()
    }
    // ANCHOR_END: select

    #[cold]
    fn report(&self, communicator: &Communicator, component: &dyn Component, offer: &Offer) {
        let detail = match offer {
            Err(refusal) => refusal.to_string(),
            Ok(module) => {
                let served = Operation::ALL.iter().filter(|&&operation| module.serves(operation));
                let served = Vec::from_iter(served.map(|operation| operation.name()));
                let all = served.len() == Operation::ALL.len();
                let served = if all { "every operation".into() } else { served.join(", ") };
                format!("priority {}, for {served}", component.priority())
            }
        };
        let (context, size) = (communicator.context, communicator.size());
        let why = format!("{detail} (communicator {context:#x}, size {size})");
        self.runtime.report_selection(&VERBOSE, component.name(), offer.is_ok(), &why);
    }
}

/// Has the rank say on standard error which algorithm each call runs.
fn report_calls(runtime: &Runtime) {
    let me = runtime.modex.me();
    runtime.events.listen(move |event| {
        if let Event::Collective { operation, component, algorithm, rule } = event {
            let line = format!("[{me}] coll {component}: {operation} runs {algorithm}: {rule}\n");
            // A closed standard error is no reason to fail.
            let _ = io::stderr().write_all(line.as_bytes());
        }
    });
}
