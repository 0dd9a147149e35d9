//! The program's own functions.

use super::check;
use crate::abi::{Callback, c_void};
use crate::base::error::Result;

impl<F: Copy> Callback<F> {
    /// The function. Call it only inside [`call_user`](crate::base::lock::call_user).
    pub fn function(self, argument: &str) -> Result<F> {
        const { assert!(size_of::<F>() == size_of::<*const c_void>()) };
        check(argument, self.raw().addr(), 1)?;
        // SAFETY: `F` is a function pointer, and C promised that this is one unless it is a marker.
        Ok(unsafe { std::mem::transmute_copy(&self.raw()) })
    }

    /// [`Callback::function`], for an argument that may be null.
    pub fn unless_null(self, argument: &str) -> Result<Option<F>> {
        (!self.raw().is_null()).then(|| self.function(argument)).transpose()
    }
}
