//! The `coll` framework: a rank's components, and which of them a communicator gets.
//!
//! `framework/open.rs` has its part in `MPI_Init`, and `framework/report.rs` explains its choices.

mod agreement;
mod open;
mod report;

use std::rc::Rc;

use glass_btl::Runtime;
use glass_runtime::mca::Selection;

pub(crate) use self::open::{SELECTION, info};
use crate::mismatch::Journal;
use crate::{Call, Choice, Communicator, Component, Module, Operation, Style, Team, Work};

/// One rank's `coll` components, highest priority first.
pub struct Framework {
    runtime: Rc<Runtime>,
    components: Vec<Rc<dyn Component>>,
    allowed: Selection,
    verbose: bool,
    pub(crate) journal: Rc<Journal>,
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
        if !self.serves(call.operation()) {
            return None;
        }
        let choice = self.module.choose(communicator, call, style)?;
        (!self.is_promoted || choice.rule.answers_an_order()).then_some(choice)
    }

    /// What the module has to do before it can choose.
    #[inline]
    pub fn set_up<'a>(&'a self, team: &'a Team, call: &'a Call) -> Option<Work<'a>> {
        let is_asked = team.style() == Style::Blocking && self.serves(call.operation());
        (is_asked && !self.is_promoted).then(|| self.module.set_up(team, call))?
    }

    /// Would it answer a like call of this operation in the same way?
    pub fn is_settled(&self, operation: Operation) -> bool {
        !self.serves(operation) || self.module.is_settled()
    }

    #[inline]
    fn serves(&self, operation: Operation) -> bool {
        self.operations & (1 << operation as u32) != 0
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

impl Framework {
    /// Does anyone want to hear about selection?
    pub(crate) fn is_watched(&self) -> bool {
        self.verbose || self.runtime.events.wants_all()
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
}
