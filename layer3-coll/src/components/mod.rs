//! The components that are built in.

mod basic;
mod han;
mod inter;
mod libnbc;
mod self_;
mod sm;
pub(crate) mod tuned;

use std::rc::Rc;

use glass_btl::{Result, Runtime};
use glass_runtime::mca::{ComponentInfo, Kind, Param};

use crate::{Communicator, Component};

/// Opens every component.
pub(crate) fn open(runtime: &Rc<Runtime>) -> Result<Vec<Rc<dyn Component>>> {
    let params = &runtime.params;
    let tuned = Rc::new(tuned::Tuned::open(params)?);
    Ok(vec![
        Rc::new(self_::SelfColl::open(params)?),
        Rc::new(sm::Sm::open(params)?),
        Rc::new(inter::Inter::open(params)?),
        Rc::new(han::Han::open(params)?),
        tuned.clone(),
        Rc::new(basic::Basic::open(params)?),
        Rc::new(libnbc::Libnbc::open(params, tuned)?),
    ])
}

/// This layer's components and their parameters.
pub fn components() -> Vec<ComponentInfo> {
    let info = |name, params| ComponentInfo { framework: "coll", name, params };
    vec![
        crate::framework::info(),
        info("basic", vec![basic::PRIORITY]),
        info("han", vec![han::PRIORITY]),
        info("inter", vec![inter::PRIORITY]),
        info("libnbc", vec![libnbc::PRIORITY]),
        info("self", vec![self_::PRIORITY]),
        info("sm", sm::PARAMS.into()),
        info("tuned", tuned::params()),
    ]
}

/// A component's `coll_<name>_priority`.
pub(crate) const fn priority(name: &'static str, default: &'static str) -> Param {
    let help =
        "The component with the highest priority is offered each call first; below 0, never.";
    Param { name, default, kind: Kind::Int(i32::MIN as i64, i32::MAX as i64), level: 6, help }
}

/// The refusal of a component that serves only intracommunicators.
fn within_one_group(communicator: &Communicator) -> Result<(), &'static str> {
    match communicator.remote {
        None => Ok(()),
        Some(_) => Err("this is an intercommunicator"),
    }
}
