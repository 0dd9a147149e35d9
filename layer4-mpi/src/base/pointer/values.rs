//! Reading the numbers and handles that an argument points to, and storing results.

use std::{ptr, slice};

use super::{In, Integer, Out, check};
use crate::abi::*;
use crate::base::error::{Error, Result};

impl<T> In<T> {
    pub const NULL: In<T> = In(ptr::null());

    pub fn get(self, argument: &str) -> Result<T>
    where
        T: Copy,
    {
        Ok(self.slice(argument, 1)?[0])
    }

    /// The array's elements, for the length of this call. An empty array may be null.
    pub fn slice<'call>(self, argument: &str, len: usize) -> Result<&'call [T]> {
        if len == 0 {
            return Ok(&[]);
        }
        check(argument, self.0.addr(), align_of::<T>())?;
        // SAFETY: the pointer is aligned and not null, and C promised `len` elements.
        Ok(unsafe { slice::from_raw_parts(self.0, len) })
    }

    /// For the `void *` arguments that the standard says point to something else.
    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }
}

impl In<c_void> {
    /// The address so many bytes further on, where a displacement says that a block is.
    pub fn displaced(self, bytes: isize) -> In<c_void> {
        In(self.0.wrapping_byte_offset(bytes))
    }
}

impl<T> Out<T> {
    #[inline]
    pub fn set(self, argument: &str, value: T) -> Result {
        self.cell(argument).map(|cell| cell.set(value))
    }

    /// Stores all of `values`, from the start of the array.
    pub fn set_all(self, argument: &str, values: impl ExactSizeIterator<Item = T>) -> Result {
        let cells = self.cells(argument, values.len())?;
        cells.iter().zip(values).for_each(|(cell, value)| cell.set(value));
        Ok(())
    }

    /// For the `void *` arguments that the standard says point to something else.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }
}

impl<T: Integer> Out<T> {
    /// Stores a number of any width. One that does not fit is `MPI_ERR_VALUE_TOO_LARGE`.
    pub fn set_number(self, argument: &str, value: i64) -> Result {
        let why = format_args!("{argument} cannot hold {value}; use the call's _c form");
        let value = T::try_from(value).map_err(|_| Error::new(MPI_ERR_VALUE_TOO_LARGE, why))?;
        self.set(argument, value)
    }
}
