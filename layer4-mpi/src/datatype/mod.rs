//! What an `MPI_Datatype` names: a layout, and what the standard lets a program ask about it.

mod contents;
pub mod fortran;
pub mod packing;
mod predefined;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glass_pml::datatype::DatatypeError;

pub use self::contents::{Argument, Contents};
pub use self::predefined::{pair_of, predefined};
use crate::abi::*;
use crate::attribute::Attributes;
use crate::error::{Error, Result};
use crate::process::Rank;

pub struct Datatype {
    pub layout: glass_pml::Datatype,
    pub name: RefCell<String>,
    pub is_committed: Cell<bool>,
    pub contents: Rc<Contents>,
    pub attributes: Attributes,
}

impl Datatype {
    fn new(layout: glass_pml::Datatype, contents: Rc<Contents>, is_committed: bool) -> Datatype {
        let (name, attributes) = Default::default();
        Datatype { layout, name, is_committed: is_committed.into(), contents, attributes }
    }

    /// The layout, if the datatype may be used to communicate.
    #[inline]
    pub fn committed(&self, argument: &str) -> Result<&glass_pml::Datatype> {
        if self.is_committed.get() { Ok(&self.layout) } else { Err(not_committed(argument)) }
    }

    /// Whether the program may never free it. That includes the unnamed Fortran types.
    pub fn is_predefined(&self) -> bool {
        matches!(
            self.contents.combiner,
            MPI_COMBINER_NAMED
                | MPI_COMBINER_F90_INTEGER
                | MPI_COMBINER_F90_REAL
                | MPI_COMBINER_F90_COMPLEX
        )
    }
}

impl Rank {
    /// The layout behind a handle, committed or not.
    pub fn layout(&self, argument: &str, handle: MPI_Datatype) -> Result<glass_pml::Datatype> {
        self.datatypes.with(argument, handle, |datatype| datatype.layout.clone())
    }

    /// Gives a newly constructed type its handle.
    pub fn new_datatype(
        &self,
        layout: Result<glass_pml::Datatype, DatatypeError>,
        contents: Contents,
    ) -> Result<MPI_Datatype> {
        let layout = layout.map_err(|error| {
            let class = if error == DatatypeError::TooDeep { MPI_ERR_TYPE } else { MPI_ERR_ARG };
            Error::new(class, error.to_string())
        })?;
        self.datatypes.insert(Rc::new(Datatype::new(layout, Rc::new(contents), false)))
    }

    /// A handle for the program to a type that the library kept, and that it once knew as
    /// `handle`: the same one if predefined, or else a new one that the program must free.
    pub fn hand_out_datatype(&self, handle: MPI_Datatype, kept: &Datatype) -> Result<MPI_Datatype> {
        if kept.is_predefined() {
            return Ok(handle);
        }
        let copy =
            Datatype::new(kept.layout.clone(), kept.contents.clone(), kept.is_committed.get());
        self.datatypes.insert(Rc::new(copy))
    }
}

#[cold]
fn not_committed(argument: &str) -> Error {
    Error::new(
        MPI_ERR_TYPE,
        format!("{argument} is not committed; call MPI_Type_commit on it first"),
    )
}
