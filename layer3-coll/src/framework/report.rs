//! Saying why each component was or was not selected, and which algorithm each call runs.

use std::io::{self, Write};

use glass_btl::{Event, Runtime};
use glass_runtime::mca::{Param, verbose_param};

use crate::{Communicator, Component, Framework, Offer, Operation};

pub(super) const VERBOSE: Param = verbose_param(
    "coll_base_verbose",
    "Above 0, say for each communicator why each coll component was or was not selected. \
     From 20, also say which algorithm each call runs, and why.",
);
pub(super) const REPORT_CALLS_FROM: i64 = 20;

impl Framework {
    #[cold]
    pub(super) fn report(
        &self,
        communicator: &Communicator,
        component: &dyn Component,
        offer: &Offer,
    ) {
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
        communicator.report(component.name(), offer.is_ok(), &detail);
    }
}

impl Communicator {
    /// For a component that was selected, and has since become able to take calls.
    #[cold]
    pub(crate) fn report_taking_over(&self, component: &str, why: &str) {
        self.report(component, true, &format!("takes over: {why}"));
    }

    /// For a component that was selected, but does not take a call that it might have.
    #[cold]
    pub(crate) fn report_standing_down(&self, component: &str, why: &str) {
        self.report(component, false, why);
    }

    fn report(&self, component: &str, selected: bool, why: &str) {
        let why = format!("{why} (communicator {:#x}, size {})", self.context, self.size());
        self.framework.runtime.report_selection(&VERBOSE, component, selected, &why);
    }
}

/// Has the rank say on standard error which algorithm each call runs.
pub(super) fn report_calls(runtime: &Runtime) {
    let me = runtime.modex.me();
    runtime.events.listen(move |event| {
        if let Event::Collective { operation, component, algorithm, rule } = event {
            let line = format!("[{me}] coll {component}: {operation} runs {algorithm}: {rule}\n");
            // A closed standard error is no reason to fail.
            let _ = io::stderr().write_all(line.as_bytes());
        }
    });
}
