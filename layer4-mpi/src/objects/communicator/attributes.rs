//! The predefined attributes, which describe the job. Every communicator has them.

use std::cell::Cell;

use super::Communicator;
use crate::abi::*;
use crate::base::error::{Result, codes};
use crate::objects::attribute::{Language, Value};
use crate::objects::rank::Rank;

/// The program is given a pointer to each value, and may keep it.
#[derive(Default)]
pub struct PredefinedAttributes([Cell<c_int>; (MPI_UNIVERSE_SIZE - MPI_TAG_UB + 1) as usize]);

impl Communicator {
    /// `MPI_Comm_get_attr`.
    pub fn attribute(
        &self,
        rank: &Rank,
        keyval: c_int,
        language: Language,
    ) -> Result<Option<Value>> {
        let modex = &self.progress.runtime().modex;
        let fact = match keyval {
            MPI_TAG_UB => Some(c_int::MAX),
            MPI_IO => Some(MPI_ANY_SOURCE),
            MPI_HOST => Some(MPI_PROC_NULL),
            MPI_WTIME_IS_GLOBAL => Some(0),
            MPI_APPNUM => modex.program_number(),
            MPI_LASTUSEDCODE => return Ok(Some(codes::LAST_USED_CODE.as_ptr().cast())),
            MPI_UNIVERSE_SIZE => modex.universe_size(),
            _ => return Ok(self.attributes.get(&*rank.keyvals.get::<MPI_Comm>(keyval)?, language)),
        };
        let place = &rank.predefined_attributes.0[(keyval - MPI_TAG_UB) as usize];
        Ok(fact.map(|fact| {
            place.set(fact);
            place.as_ptr().cast()
        }))
    }
}

impl Rank {
    /// The first step of `MPI_Finalize`. Libraries tidy up in the callbacks, so MPI still works.
    pub fn delete_predefined_attributes(&self) -> Result {
        for handle in [MPI_COMM_SELF, MPI_COMM_WORLD] {
            self.communicators.get("comm", handle)?.attributes.delete_all(handle)?;
        }
        for handle in self.datatypes.handles() {
            if let Ok(datatype) = self.datatypes.get("datatype", handle)
                && datatype.is_predefined()
            {
                datatype.attributes.delete_all(handle)?;
            }
        }
        Ok(())
    }
}
