//! Giving the program handles to datatypes, and which of those it must free.

use std::rc::Rc;

use glass_pml::datatype::DatatypeError;

use super::{Contents, Datatype};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::rank::Rank;

impl Datatype {
    pub(super) fn new(
        layout: glass_pml::Datatype,
        contents: Rc<Contents>,
        is_committed: bool,
    ) -> Datatype {
        let (name, attributes) = Default::default();
        let is_plain = layout.contiguous_offset(2) == Some(0);
        let plain_size = layout.size().try_into().ok().filter(|_| is_plain);
        Datatype {
            layout,
            plain_size,
            name,
            is_committed: is_committed.into(),
            contents,
            attributes,
        }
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
            Error::new(class, error)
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
