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
    help: "The MTLs that the cm PML may use. The first that opens wins: loaded ones, soft, then ofi.",
};
const VERBOSE: Param =
    verbose_param("mtl_base_verbose", "Above 0, say why each MTL was or was not selected.");

const BUILT_IN: &[&str] = &[
    "soft",
    #[cfg(not(target_family = "wasm"))]
    "ofi",
];

/// The loaded MTLs, and the names of all, with ours last.
fn known_mtls(runtime: &Runtime) -> Result<(Vec<Loaded>, Vec<&'static str>)> {
    let loaded = glass_runtime::loadable::find(&runtime.params, "mtl", BUILT_IN)?;
    let names = loaded.iter().map(|it| it.info().name).chain(BUILT_IN.iter().copied()).collect();
    Ok((loaded, names))
}

/// The first MTL that is allowed and can run here, with its name.
pub(crate) fn open_mtl(runtime: &Rc<Runtime>) -> Result<(&'static str, Box<dyn Mtl>)> {
    let (loaded, names) = known_mtls(runtime)?;
    let first = || String::from("it is the first that opened");
    let open = |position: usize, name| match (loaded.get(position), name) {
        (Some(component), _) => Ok((loadable::open_mtl(component, runtime)?, first())),
        #[cfg(not(target_family = "wasm"))]
        (None, "ofi") => {
            let mtl = super::ofi::OfiMtl::open(runtime)?;
            let why = mtl.describe();
            Ok((Box::new(mtl) as _, why))
        }
        (None, _) => Ok((Box::new(SoftMtl::open(runtime)?) as _, first())),
    };
    let selection = Selection::read(&runtime.params, &MTL, &names)?;
    let (mut chosen, mut refusals) = (None, Vec::new());
    for (position, name) in names.into_iter().enumerate() {
        let why = match &chosen {
            _ if !selection.allows(name) => "the mtl parameter leaves it out".into(),
            Some((winner, _)) => format!("a rank has one MTL, and {winner} opened first"),
            None => match open(position, name) {
                Ok((mtl, why)) => {
                    runtime.report_selection(&VERBOSE, name, true, &why);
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

pub(crate) fn info() -> Vec<ComponentInfo> {
    let info = |name, params| ComponentInfo { framework: "mtl", name, params };
    vec![
        info("base", vec![MTL, VERBOSE]),
        info("soft", vec![soft::UNEXPECTED_LIMIT]),
        #[cfg(not(target_family = "wasm"))]
        info("ofi", super::ofi::PARAMS.into()),
    ]
}
