//! The `coll` framework: a rank's components, and which of them a communicator gets.

use std::cmp::Reverse;
use std::rc::Rc;

use glass_btl::mca::{ComponentInfo, Kind, Param, Selection};
use glass_btl::{Result, Runtime};

use crate::{Communicator, Component, Module, Operation, agreement, components};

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
    help: "Above 0, say for each communicator why each coll component was or was not selected.",
};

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
pub(crate) struct Selected {
    pub component: Rc<dyn Component>,
    pub module: Rc<dyn Module>,
    /// A bit for each operation that it serves.
    operations: u32,
}

impl Selected {
    #[inline]
    pub fn serves(&self, operation: Operation) -> bool {
        self.operations & (1 << operation as u32) != 0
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
        components.sort_by_key(|component| Reverse(component.priority()));
        let names: Vec<&str> = components.iter().map(|component| component.name()).collect();
        let allowed = Selection::read(&runtime.params, &SELECTION, &names)?;
        let verbose = runtime.params.int(&VERBOSE)? > 0;
        agreement::publish(runtime, &components)?;
        Ok(Rc::new(Framework { runtime: runtime.clone(), components, allowed, verbose }))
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
                let operations = served_by(&*module).map(|operation| 1 << operation as u32).sum();
                selected.push(Selected { component: component.clone(), module, operations });
            }
        }
        selected
    }
    // ANCHOR_END: select

    #[cold]
    fn report(&self, communicator: &Communicator, component: &dyn Component, offer: &crate::Offer) {
        let detail = match offer {
            Err(refusal) => refusal.to_string(),
            Ok(module) => {
                let served: Vec<_> = served_by(&**module).map(Operation::name).collect();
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

fn served_by(module: &dyn Module) -> impl Iterator<Item = Operation> {
    Operation::ALL.iter().copied().filter(|&operation| module.serves(operation))
}
