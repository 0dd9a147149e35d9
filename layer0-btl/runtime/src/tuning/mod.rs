//! The one table of tuning values: the numbers and switches that change speed, and never a result.
//!
//! Each is a parameter, so `--mca NAME VALUE` overrides it. A *trick* is an optimisation that the
//! plain mechanism works without, and `--mca tuning plain` turns them all off.

mod btl;
mod coll;
mod pml;
mod tcp;
mod window;

pub use self::{btl::*, coll::*, pml::*, tcp::*, window::*};
use crate::mca::{Kind, Param, Params};

/// Which column of the table holds.
pub const TUNING: Param = Param {
    name: "tuning",
    default: "fast",
    kind: Kind::Choice(&["fast", "plain"]),
    level: 3,
    help: "plain turns off every optimisation that its own parameter does not turn on.",
};

/// An optimisation, and its switch.
#[derive(Clone, Copy, Debug)]
pub struct Trick {
    /// The switch.
    pub param: Param,
    /// The value with which the trick never runs.
    pub off: &'static str,
    /// A value with which it runs on any machine.
    pub on: &'static str,
}

/// Every trick, from the lowest layer up.
pub fn tricks() -> impl Iterator<Item = &'static Trick> {
    [BTL_TRICKS, TCP_TRICKS, PML_TRICKS, COLL_TRICKS, WIN_TRICKS].into_iter().flatten()
}

/// What `param` is when unset, if it is a trick's switch and the user asked for none.
pub(crate) fn value_if_plain(params: &Params, param: &Param) -> Option<&'static str> {
    let trick = tricks().find(|trick| trick.param.name == param.name)?;
    (params.int(&TUNING) == Ok(1)).then_some(trick.off)
}
