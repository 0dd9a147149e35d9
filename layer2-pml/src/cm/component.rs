//! Choosing the MTL. A rank has only one, because a receive from any source can wait in only one place.

use std::rc::Rc;

use glass_btl::{Error, Result, Runtime};
use glass_runtime::loadable::Loaded;
use glass_runtime::mca::{
    ComponentInfo, Kind, Param, Selection, asks_for_components, verbose_param,
};

use super::{Mtl, SoftMtl, soft};
use crate::loadable;

const MTL: Param = Param {
    name: "mtl",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "The MTLs that the cm PML may use. The first that opens wins: loaded ones, then soft.",
};
const VERBOSE: Param =
    verbose_param("mtl_base_verbose", "Above 0, say why each MTL was or was not selected.");

/// The loaded MTLs, and the names of all, with ours last.
fn known_mtls(runtime: &Runtime) -> Result<(Vec<Loaded>, Vec<&'static str>)> {
    let loaded = glass_runtime::loadable::find(&runtime.params, "mtl", &["soft"])?;
    let names = loaded.iter().map(|it| it.info().name).chain(["soft"]).collect();
    Ok((loaded, names))
}

/// The first MTL that is allowed and can run here, with its name.
pub(crate) fn open_mtl(runtime: &Rc<Runtime>) -> Result<(&'static str, Box<dyn Mtl>)> {
    let (loaded, names) = known_mtls(runtime)?;
    let open = |position: usize| match loaded.get(position) {
        Some(component) => loadable::open_mtl(component, runtime),
        None => Ok(Box::new(SoftMtl::open(runtime)?) as _),
    };
    let selection = Selection::read(&runtime.params, &MTL, &names)?;
    let (mut chosen, mut refusals) = (None, Vec::new());
    for (position, name) in names.into_iter().enumerate() {
        let why = match &chosen {
            _ if !selection.allows(name) => "the mtl parameter leaves it out".into(),
            Some((winner, _)) => format!("a rank has one MTL, and {winner} opened first"),
            None => match open(position) {
                Ok(mtl) => {
                    runtime.report_selection(&VERBOSE, name, true, "it is the first that opened");
                    runtime.report_stand_in(&MTL, &selection, name);
                    chosen = Some((name, mtl));
                    continue;
                }
                Err(Error::System(why)) => why,
                Err(mistake) => return Err(mistake),
            },
        };
        runtime.report_selection(&VERBOSE, name, false, &why);
        refusals.push(format!("{name}: {why}"));
    }
    chosen.ok_or_else(|| {
        Error::Setting(format!(
            "the cm PML has no MTL ({}); allow another in the mtl parameter, or use --mca pml ob1",
            refusals.join("; ")
        ))
    })
}

/// For a rank that has chosen `ob1`: says so if the user asked for an MTL.
pub(crate) fn report_unused_mtl(runtime: &Runtime) -> Result<()> {
    let (asked, source) = (runtime.params.text(&MTL), runtime.params.source(&MTL));
    if !asks_for_components(asked) {
        return Ok(());
    }
    let (_, names) = known_mtls(runtime)?;
    let selection = Selection::read(&runtime.params, &MTL, &names)?;
    runtime.report_stand_in(&MTL, &selection, "the ob1 PML");
    if selection.lacking().is_empty() {
        runtime.warn(&format!(
            "the {source} asks for mtl {asked:?}, but the ob1 PML is in use, and has no MTL; add \
             --mca pml cm"
        ));
    }
    Ok(())
}

pub(crate) fn info() -> [ComponentInfo; 2] {
    let info = |name, params| ComponentInfo { framework: "mtl", name, params };
    [info("base", vec![MTL, VERBOSE]), info("soft", vec![soft::UNEXPECTED_LIMIT])]
}
