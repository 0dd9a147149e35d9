//! What an `MPI_Datatype` names: a layout, and what the standard lets a program ask about it.

mod contents;
pub mod fortran;
mod handles;
pub mod packing;
mod predefined;
pub mod rules;

use std::cell::Cell;
use std::rc::Rc;

pub use self::contents::{Argument, Contents};
pub use self::predefined::{pair_of, predefined};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::attribute::Attributes;
use crate::objects::name::Name;

pub struct Datatype {
    pub layout: glass_pml::Datatype,
    /// The size of an element, if any number of them are one run of bytes that starts at their address.
    plain_size: Option<u32>,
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

    /// How long `count` elements are, in the common case: committed, with no gaps, and not vast.
    #[inline]
    pub fn plain_len(&self, count: i64) -> Option<usize> {
        let size = self.plain_size.filter(|_| self.is_committed.get())?;
        (0..1 << 31).contains(&count).then(|| count as usize * size as usize)
    }
}

#[cold]
fn not_committed(argument: &str) -> Error {
    let why = format_args!("{argument} is not committed; call MPI_Type_commit on it first");
    Error::new(MPI_ERR_TYPE, why)
}
