//! The type of a pointer to one of the program's functions. `base::pointer` checks and unwraps it.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

/// A pointer to a function of type `F`, or a marker such as `MPI_COMM_DUP_FN`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Callback<F>(*const c_void, PhantomData<F>);

impl<F: Copy> Callback<F> {
    /// The marker that the ABI puts at this address.
    pub const fn at(address: usize) -> Callback<F> {
        Callback(ptr::without_provenance(address), PhantomData)
    }

    /// Is it this marker, such as `MPI_COMM_DUP_FN`?
    pub fn is(self, marker: Callback<F>) -> bool {
        self.0 == marker.0
    }

    pub fn raw(self) -> *const c_void {
        self.0
    }
}
