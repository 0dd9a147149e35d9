//! Opening a rank's `coll` components, in `MPI_Init`.

use std::cmp::Reverse;
use std::rc::Rc;

use glass_btl::{Peer, Result, Runtime};
use glass_runtime::mca::{ComponentInfo, Kind, Param, Selection};

use super::report::{REPORT_CALLS_FROM, VERBOSE, report_calls};
use super::{Framework, agreement};
use crate::{Component, components};

pub(crate) const SELECTION: Param = Param {
    name: "coll",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "The coll components to use, such as basic,self,libnbc, or after ^ those to leave out.",
};

pub(crate) fn info() -> ComponentInfo {
    ComponentInfo { framework: "coll", name: "base", params: vec![SELECTION, VERBOSE] }
}

impl Framework {
    /// Opens the components, which read their parameters, and writes those in this rank's modex entry. So
    /// call it before the modex entry is published.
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
        runtime.report_stand_in(&SELECTION, &allowed, &names.join(", "));
        let verbosity = runtime.params.int(&VERBOSE)?;
        if verbosity >= REPORT_CALLS_FROM {
            report_calls(runtime);
        }
        if runtime.modex.me() == Peer(0) {
            agreement::publish(runtime, &components)?;
        }
        Ok(Rc::new(Framework {
            runtime: runtime.clone(),
            components,
            allowed,
            verbose: verbosity > 0,
            journal: Rc::default(),
        }))
    }

    /// Refuses settings that differ from rank 0's, with which the ranks would choose different
    /// algorithms and hang. Call it once the modex entries have been exchanged.
    pub fn check_settings(&self) -> Result<()> {
        self.check_settings_against(Peer(0))
    }

    /// Adds the settings to the modex entry of a rank that may meet others without rank 0.
    pub fn publish_settings(&self) -> Result<()> {
        agreement::publish(&self.runtime, &self.components)
    }

    /// [`Framework::check_settings`] against any peer, if it has published its own.
    pub fn check_settings_against(&self, peer: Peer) -> Result<()> {
        agreement::check(&self.runtime, &self.components, peer)
    }
}
