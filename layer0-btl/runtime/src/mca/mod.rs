//! The Modular Component Architecture: parameters, and choosing among components.
//!
//! A *framework* (`btl`, `pml`, `coll`) is a job with several interchangeable *components*. Each
//! component declares its [`Param`]s as constants and reads their values from the rank's [`Params`].

mod file;
mod param;
mod params;
mod selection;
mod stand_in;

pub use file::read_text;
pub use param::{Kind, Param};
pub use params::{Params, Source};
pub use selection::Selection;
pub use stand_in::{asks_for_components, is_open_mpi_framework};

/// A component as `glassmpi info` lists it. A framework's own parameters go under the name `base`.
#[derive(Clone, Debug)]
pub struct ComponentInfo {
    /// Such as `btl`.
    pub framework: &'static str,
    /// Such as `tcp`.
    pub name: &'static str,
    /// Everything that the component can be told.
    pub params: Vec<Param>,
}

/// The name among `known` that `typed` was probably meant to be.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().min_by_key(|name| strsim::damerau_levenshtein(typed, name))
}

/// A framework's `<framework>_base_verbose`. Recipes for Open MPI set anything from -1 to 1000.
pub const fn verbose_param(name: &'static str, help: &'static str) -> Param {
    Param { name, default: "0", kind: Kind::Int(-1, 1000), level: 8, help }
}

pub(crate) fn info() -> ComponentInfo {
    ComponentInfo {
        framework: "mca",
        name: "base",
        params: vec![params::FILES, crate::tuning::TUNING, crate::loadable::PATH],
    }
}
