//! What an `MPI_Datatype` names: a layout, and what the standard lets a program ask about it.

mod contents;
pub mod fortran;
mod handles;
pub mod packing;
mod predefined;

use std::cell::Cell;
use std::rc::Rc;

pub use self::contents::{Argument, Contents};
pub use self::predefined::{pair_of, predefined};
use crate::abi::*;
use crate::attribute::Attributes;
use crate::error::{Error, Result};
use crate::name::Name;

pub struct Datatype {
    pub layout: glass_pml::Datatype,
    pub name: Name,
    pub is_committed: Cell<bool>,
    pub contents: Rc<Contents>,
    pub attributes: Attributes,
}

impl Datatype {
    /// The layout, if the datatype may be used to communicate.
    #[inline]
    pub fn committed(&self, argument: &str) -> Result<&glass_pml::Datatype> {
        if self.is_committed.get() { Ok(&self.layout) } else { Err(not_committed(argument)) }
    }
}

#[cold]
fn not_committed(argument: &str) -> Error {
    let why = format!("{argument} is not committed; call MPI_Type_commit on it first");
    Error::new(MPI_ERR_TYPE, why)
}
