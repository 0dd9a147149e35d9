//! Choosing the PML. It happens once, in `MPI_Init`, and decides what every later send calls.

use std::rc::Rc;

use glass_bml::Bml;
use glass_btl::mca::{ComponentInfo, Kind, Param, Selection};
use glass_btl::{Result, Runtime, open_btls};

use crate::{Ob1, Pml, Progress, ob1, progress};

const PML: Param = Param {
    name: "pml",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "The PML to use. Empty means ob1.",
};
const VERBOSE: Param = Param {
    name: "pml_base_verbose",
    default: "0",
    kind: Kind::Int(0, 100),
    level: 8,
    help: "Above 0, say which PML was selected.",
};

/// Starts a rank: chooses its PML, opens the transports, and exchanges addresses with the job.
// ANCHOR: open
pub fn open(runtime: Rc<Runtime>) -> Result<Rc<Progress>> {
    let pml = select(&runtime)?;
    runtime.modex.publish()?;
    runtime.modex.barrier()?;
    Progress::new(runtime, pml)
}

fn select(runtime: &Rc<Runtime>) -> Result<Box<dyn Pml>> {
    if !Selection::read(&runtime.params, &PML, &["ob1"])?.allows("ob1") {
        return Err(runtime.params.invalid(&PML, "a list that allows ob1"));
    }
    runtime.report_selection(&VERBOSE, "ob1", true, "it works over any BTL");
    let bml = Bml::new(runtime.clone(), open_btls(runtime)?);
    Ok(Box::new(Ob1::new(runtime.clone(), bml)?))
}
// ANCHOR_END: open

/// This layer's components and their parameters.
pub fn components() -> Vec<ComponentInfo> {
    let info = |name, params| ComponentInfo { framework: "pml", name, params };
    vec![info("base", [[PML, VERBOSE], progress::PARAMS].concat()), info("ob1", ob1::PARAMS.into())]
}
