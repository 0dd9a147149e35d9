//! `long double` and quadruple precision as Rust numbers. `wide_float.c` does their arithmetic.

#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::ffi::c_int;
use std::ops::{Add, Mul, Sub};

use super::functions::Number;

pub(super) type LongDouble = Wide<false>;
pub(super) type Quadruple = Wide<true>;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Wide<const QUADRUPLE: bool>(u128);

// SAFETY: these match `wide_float.c`, which touches only the 16 aligned bytes behind each pointer.
unsafe extern "C" {
    safe fn glass_long_double_calculate(operation: c_int, a: &u128, b: &u128, result: &mut u128);
    safe fn glass_quadruple_calculate(operation: c_int, a: &u128, b: &u128, result: &mut u128);
    safe fn glass_long_double_compare(a: &u128, b: &u128) -> c_int;
    safe fn glass_quadruple_compare(a: &u128, b: &u128) -> c_int;
}

impl<const QUADRUPLE: bool> Wide<QUADRUPLE> {
    fn calculate(self, operation: u8, other: Self) -> Self {
        let calculate =
            if QUADRUPLE { glass_quadruple_calculate } else { glass_long_double_calculate };
        let mut result = 0;
        calculate(operation.into(), &self.0, &other.0, &mut result);
        Wide(result)
    }
}

// The same C function serves every call, so its NaNs need not be made alike.
impl<const QUADRUPLE: bool> Number for Wide<QUADRUPLE> {}

impl<const QUADRUPLE: bool> Add for Wide<QUADRUPLE> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.calculate(b'+', other)
    }
}

impl<const QUADRUPLE: bool> Sub for Wide<QUADRUPLE> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.calculate(b'-', other)
    }
}

impl<const QUADRUPLE: bool> Mul for Wide<QUADRUPLE> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        self.calculate(b'*', other)
    }
}

impl<const QUADRUPLE: bool> PartialEq for Wide<QUADRUPLE> {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl<const QUADRUPLE: bool> PartialOrd for Wide<QUADRUPLE> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let compare = if QUADRUPLE { glass_quadruple_compare } else { glass_long_double_compare };
        match compare(&self.0, &other.0) as u8 {
            b'<' => Some(Ordering::Less),
            b'=' => Some(Ordering::Equal),
            b'>' => Some(Ordering::Greater),
            _ => None,
        }
    }
}
