//! The call that made a datatype, kept for `MPI_Type_get_envelope` and `MPI_Type_get_contents`.

use std::rc::Rc;

use super::Datatype;
use crate::abi::*;

/// A constructor's arguments, sorted by C type and otherwise in order. That one rule gives all of
/// the standard's tables, for the `int` and the large-count constructors alike.
#[derive(Default)]
pub struct Contents {
    pub combiner: c_int,
    pub integers: Vec<c_int>,
    pub addresses: Vec<MPI_Aint>,
    pub large_counts: Vec<MPI_Count>,
    pub datatypes: Vec<(MPI_Datatype, Rc<Datatype>)>,
}

impl Contents {
    pub fn of(combiner: c_int) -> Contents {
        Contents { combiner, ..Contents::default() }
    }

    /// Records the next arguments.
    pub fn with<T: Argument>(mut self, arguments: &[T]) -> Contents {
        T::list(&mut self).extend_from_slice(arguments);
        self
    }
}

/// A C type that constructors take numbers in.
pub trait Argument: Copy {
    fn list(contents: &mut Contents) -> &mut Vec<Self>;
}

impl Argument for c_int {
    fn list(contents: &mut Contents) -> &mut Vec<c_int> {
        &mut contents.integers
    }
}

impl Argument for MPI_Aint {
    fn list(contents: &mut Contents) -> &mut Vec<MPI_Aint> {
        &mut contents.addresses
    }
}

impl Argument for MPI_Count {
    fn list(contents: &mut Contents) -> &mut Vec<MPI_Count> {
        &mut contents.large_counts
    }
}
