//! The pointers that a C program passes in.
//!
//! Only C can make one of these, by calling an entry point, and it thereby promises what the
//! standard asks: the pointer is null, a marker, or valid for as much as the call's other arguments
//! say. That promise is why the methods are safe. Each takes the argument's name, for its errors.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::CStr;
use std::fmt::Display;
use std::marker::PhantomData;
use std::{ptr, slice};

use crate::abi::*;
use crate::error::{Error, Result};

/// C's `const T *`.
#[repr(transparent)]
pub struct In<T>(*const T);

/// C's `T *`: a result, or an argument that is both read and written.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// A pointer to a function of type `F`, or a marker such as `MPI_COMM_DUP_FN`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Callback<F>(*const c_void, PhantomData<F>);

/// Nothing is ever mapped below this address, so null and the ABI's markers are all refused at once.
pub const FIRST_PAGE: usize = 4096;

// Deriving these would ask the same of `T`, which may be `c_void`.
impl<T> Clone for In<T> {
    fn clone(&self) -> In<T> {
        *self
    }
}
impl<T> Copy for In<T> {}
impl<T> Clone for Out<T> {
    fn clone(&self) -> Out<T> {
        *self
    }
}
impl<T> Copy for Out<T> {}

impl<T> In<T> {
    pub const NULL: In<T> = In(ptr::null());

    pub fn raw(self) -> *mut T {
        self.0.cast_mut()
    }

    /// Is it this marker, such as `MPI_IN_PLACE`?
    pub fn is(self, marker: *mut T) -> bool {
        self.raw() == marker
    }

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

impl In<c_char> {
    /// A C string's bytes, for the length of this call.
    pub fn c_str<'call>(self, argument: &str) -> Result<&'call CStr> {
        check(argument, self.0.addr(), 1)?;
        // SAFETY: the pointer is not null, and C promised a terminated string.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }

    /// A copy of a C string, with any bytes that are not UTF-8 replaced.
    pub fn text(self, argument: &str) -> Result<String> {
        Ok(self.c_str(argument)?.to_string_lossy().into_owned())
    }
}

impl<T> Out<T> {
    pub fn raw(self) -> *mut T {
        self.0
    }

    /// Is it this marker, such as `MPI_STATUS_IGNORE`?
    pub fn is(self, marker: *mut T) -> bool {
        self.0 == marker
    }

    /// Checks the pointer now, so that a call can refuse it before doing any work.
    #[inline]
    pub fn cell<'call>(self, argument: &str) -> Result<&'call Cell<T>> {
        Ok(&self.cells(argument, 1)?[0])
    }

    /// The array's elements, for the length of this call. An empty array may be null.
    #[inline]
    pub fn cells<'call>(self, argument: &str, len: usize) -> Result<&'call [Cell<T>]> {
        if len == 0 {
            return Ok(&[]);
        }
        check(argument, self.0.addr(), align_of::<T>())?;
        // SAFETY: the pointer is aligned and not null, and C promised `len` elements. They are
        // cells, so two arguments may overlap.
        Ok(unsafe { slice::from_raw_parts(self.0.cast(), len) })
    }

    #[inline]
    pub fn set(self, argument: &str, value: T) -> Result {
        self.cell(argument).map(|cell| cell.set(value))
    }

    /// For the `void *` arguments that the standard says point to something else.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }
}

impl<T: Integer> Out<T> {
    /// Stores a number of any width. One that does not fit is `MPI_ERR_VALUE_TOO_LARGE`.
    pub fn set_number(self, argument: &str, value: i64) -> Result {
        let why = || format!("{argument} cannot hold {value}; use the call's _c form");
        let value = T::try_from(value).map_err(|_| Error::new(MPI_ERR_VALUE_TOO_LARGE, why()))?;
        self.set(argument, value)
    }
}

impl Out<c_char> {
    /// Stores as much of `text` as fits in `room` bytes with its terminator. Returns how much did.
    pub fn set_text(self, argument: &str, text: impl AsRef<[u8]>, room: c_int) -> Result<c_int> {
        let text = text.as_ref();
        let Ok(longest) = usize::try_from(room - 1) else { return Ok(0) };
        let text = &text[..text.len().min(longest)];
        let cells = self.cells(argument, text.len() + 1)?;
        cells
            .iter()
            .zip(text.iter().chain(&[0]))
            .for_each(|(cell, &byte)| cell.set(byte as c_char));
        Ok(text.len() as c_int)
    }
}

impl<T> From<Out<T>> for In<T> {
    fn from(pointer: Out<T>) -> In<T> {
        In(pointer.0)
    }
}

impl<F: Copy> Callback<F> {
    /// The marker that the ABI puts at this address.
    pub const fn at(address: usize) -> Callback<F> {
        Callback(ptr::without_provenance(address), PhantomData)
    }

    /// Is it this marker, such as `MPI_COMM_DUP_FN`?
    pub fn is(self, marker: Callback<F>) -> bool {
        self.0 == marker.0
    }

    /// The function. Call it only inside [`call_user`](crate::call::call_user).
    pub fn function(self, argument: &str) -> Result<F> {
        const { assert!(size_of::<F>() == size_of::<*const c_void>()) };
        check(argument, self.0.addr(), 1)?;
        // SAFETY: `F` is a function pointer, and C promised that this is one unless it is a marker.
        Ok(unsafe { std::mem::transmute_copy(&self.0) })
    }
}

#[inline]
fn check(argument: &str, address: usize, alignment: usize) -> Result {
    match address >= FIRST_PAGE && address.is_multiple_of(alignment) {
        true => Ok(()),
        false => Err(bad_pointer(argument, address)),
    }
}

#[cold]
fn bad_pointer(argument: &str, address: usize) -> Error {
    let value = if address == 0 { "NULL".into() } else { format!("the bad pointer {address:#x}") };
    Error::new(MPI_ERR_ARG, format!("{argument} is {value}; pass a valid address"))
}

/// `int`, `MPI_Aint` or `MPI_Count`: what an alias such as `Count` may stand for.
pub trait Integer: Copy + Display + TryFrom<i64> {
    fn wide(self) -> i64;

    /// The number as a size. A negative one is an error of `class`.
    #[inline]
    fn size(self, argument: &str, class: c_int) -> Result<usize> {
        usize::try_from(self.wide()).map_err(|_| negative(argument, self.wide(), class))
    }
}

#[cold]
fn negative(argument: &str, value: i64, class: c_int) -> Error {
    Error::new(class, format!("{argument} is {value}; it must be 0 or more"))
}

impl Integer for c_int {
    fn wide(self) -> i64 {
        self.into()
    }
}

impl Integer for MPI_Aint {
    fn wide(self) -> i64 {
        self as i64
    }
}

impl Integer for MPI_Count {
    fn wide(self) -> i64 {
        self
    }
}
