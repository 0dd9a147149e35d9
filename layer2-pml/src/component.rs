//! Choosing the PML. It happens once, in `MPI_Init`, and decides what every later send calls.

use std::rc::Rc;

use glass_bml::Bml;
use glass_btl::{Error, Peer, Result, Runtime, open_btls};
use glass_runtime::mca::{ComponentInfo, Kind, Param, Selection, verbose_param};

use crate::{Cm, Ob1, Pml, Progress, cm, ob1, progress};

pub(crate) const PML: Param = Param {
    name: "pml",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "The PML to use: ob1, which matches messages itself, or cm, whose MTL does. Empty means ob1.",
};
const VERBOSE: Param = verbose_param("pml_base_verbose", "Above 0, say which PML was selected.");

/// Starts a rank: chooses its PML, opens the transports, and exchanges addresses with the job.
// ANCHOR: open
pub fn open(runtime: Rc<Runtime>) -> Result<Rc<Progress>> {
    let (pml, choice) = select(&runtime)?;
    runtime.modex.put(PML.name, choice.as_bytes());
    runtime.modex.publish()?;
    runtime.modex.barrier()?;
    runtime.modex.compare_bindings();
    check_agreement(&runtime, Peer(0))?;
    Progress::new(runtime, pml)
}

fn select(runtime: &Rc<Runtime>) -> Result<(Box<dyn Pml>, String)> {
    let selection = Selection::read(&runtime.params, &PML, &["ob1", "cm"])?;
    let report = |name, selected, why| runtime.report_selection(&VERBOSE, name, selected, why);
    if selection.allows("ob1") {
        report("ob1", true, "it works over any BTL");
        runtime.report_stand_in(&PML, &selection, "ob1");
        cm::report_unused_mtl(runtime)?;
        let bml = Bml::new(runtime.clone(), open_btls(runtime)?);
        Ok((Box::new(Ob1::new(runtime.clone(), bml)?), "ob1".into()))
    } else if selection.allows("cm") {
        report("cm", true, "the pml parameter leaves ob1 out");
        let (name, mtl) = cm::open_mtl(runtime)?;
        Ok((Box::new(Cm::new(mtl)), format!("cm with the MTL {name}")))
    } else {
        Err(runtime.params.invalid(&PML, "a list that allows ob1 or cm"))
    }
}
// ANCHOR_END: open

/// [`open`] for a session, which waits for no other rank. The caller makes sure that a peer
/// [has started](glass_btl::Modex::have_started), and [agrees](check_agreement), before talking to it.
pub fn open_alone(runtime: Rc<Runtime>) -> Result<Rc<Progress>> {
    let (pml, choice) = select(&runtime)?;
    runtime.modex.put(PML.name, choice.as_bytes());
    runtime.modex.publish()?;
    runtime.modex.start_alone()?;
    Progress::new(runtime, pml)
}

/// Ranks with different PMLs would each wait for messages in a form that the other never sends.
pub fn check_agreement(runtime: &Runtime, peer: Peer) -> Result<()> {
    let choice_of = |peer| -> Result<String> {
        let entry = runtime.modex.entry(peer)?;
        Ok(String::from_utf8_lossy(entry.get(PML.name).unwrap_or_default()).into())
    };
    let (ours, theirs) = (choice_of(runtime.modex.me())?, choice_of(peer)?);
    if theirs == ours {
        return Ok(());
    }
    Err(Error::Setting(format!(
        "the ranks chose different PMLs: {} has {ours} and {peer} has {theirs}; give every rank \
         the same pml and mtl parameters, for instance with `mpiexec --mca`",
        runtime.modex.me()
    )))
}

/// This layer's components and their parameters.
pub fn components() -> Vec<ComponentInfo> {
    let info = |name, params| ComponentInfo { framework: "pml", name, params };
    let base =
        info("base", [&[PML, VERBOSE][..], &progress::PARAMS, &progress::THREAD_PARAMS].concat());
    let pmls = [base, info("ob1", ob1::PARAMS.into()), info("cm", Vec::new())];
    pmls.into_iter().chain(cm::info()).collect()
}
