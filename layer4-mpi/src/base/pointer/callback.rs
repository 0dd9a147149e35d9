//! The program's own functions.

use std::marker::PhantomData;
use std::ptr;

use super::check;
use crate::abi::c_void;
use crate::base::error::Result;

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

    /// The function. Call it only inside [`call_user`](crate::objects::call::call_user).
    pub fn function(self, argument: &str) -> Result<F> {
        const { assert!(size_of::<F>() == size_of::<*const c_void>()) };
        check(argument, self.0.addr(), 1)?;
        // SAFETY: `F` is a function pointer, and C promised that this is one unless it is a marker.
        Ok(unsafe { std::mem::transmute_copy(&self.0) })
    }

    /// [`Callback::function`], for an argument that may be null.
    pub fn unless_null(self, argument: &str) -> Result<Option<F>> {
        (!self.0.is_null()).then(|| self.function(argument)).transpose()
    }
}
