//! Which BTLs a rank opens.

use std::rc::Rc;

use crate::mca::{ComponentInfo, Kind, Param, Selection};
use crate::{Btl, Error, Result, Runtime, self_btl, sm, tcp};

const BTL: Param = Param {
    name: "btl",
    default: "",
    kind: Kind::Text,
    level: 2,
    help: "The BTLs to use, such as tcp,self; or ^ and the BTLs to leave out. Empty means all.",
};
const VERBOSE: Param = Param {
    name: "btl_base_verbose",
    default: "0",
    kind: Kind::Int(0, 100),
    level: 8,
    help: "Above 0, say why each BTL was or was not selected.",
};

const BUILT_IN: &[Component] = &[self_btl::COMPONENT, sm::COMPONENT, tcp::COMPONENT];

/// A kind of transport. Opening it gives a BTL for each path that it has.
pub(crate) struct Component {
    pub name: &'static str,
    pub params: &'static [Param],
    pub open: fn(&Rc<Runtime>) -> Result<Btls>,
}

type Btls = Vec<Box<dyn Btl>>;

/// Opens every BTL that the `btl` parameter allows and that can run here.
// ANCHOR: open_btls
pub fn open_btls(runtime: &Rc<Runtime>) -> Result<Btls> {
    runtime.params.int(&VERBOSE)?;
    let names: Vec<_> = BUILT_IN.iter().map(|component| component.name).collect();
    let selection = Selection::read(&runtime.params, &BTL, &names)?;
    let mut btls = Vec::new();
    for component in BUILT_IN {
        let report = |selected, why: &str| report_btl(runtime, component.name, selected, why);
        if !selection.allows(component.name) {
            report(false, "the btl parameter leaves it out");
            continue;
        }
        match (component.open)(runtime) {
            Ok(opened) => {
                report(true, "it opened, and will be asked about each peer");
                btls.extend(opened);
            }
            // Another BTL may serve where the kernel refuses this one.
            Err(Error::System(why)) => report(false, &why),
            Err(mistake) => return Err(mistake),
        }
    }
    Ok(btls)
}
// ANCHOR_END: open_btls

/// Says why a BTL was or was not selected, to listeners and under `btl_base_verbose`.
pub fn report_btl(runtime: &Runtime, name: &str, selected: bool, why: &str) {
    runtime.report_selection(&VERBOSE, name, selected, why);
}

pub(crate) fn info() -> impl Iterator<Item = ComponentInfo> {
    let info =
        |name, params: &[Param]| ComponentInfo { framework: "btl", name, params: params.into() };
    let built_in = BUILT_IN.iter().map(move |component| info(component.name, component.params));
    [info("base", &[BTL, VERBOSE])].into_iter().chain(built_in)
}

pub(crate) const fn eager_limit_param(name: &'static str, default: &'static str) -> Param {
    let help =
        "The largest message, in bytes, that is sent before its receive is known to be posted.";
    Param { name, default, kind: Kind::Int(0, MAX_PAYLOAD as i64), level: 4, help }
}

/// No built-in BTL can be told to carry more in one fragment.
pub(crate) const MAX_PAYLOAD: usize = 16 << 20;
