//! What each predefined operator does to one pair of elements.

use std::num::Wrapping;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

use half::f16;

use super::kernel::Function;

/// A type that can be summed and multiplied.
pub(super) trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// Which NaN comes of two NaNs depends on the order of an instruction's operands, and the
    /// compiler may swap them. One NaN for all gives every processor and every path the same bits.
    #[inline(always)]
    fn canonical(self) -> Self {
        self
    }
}

impl<T: Copy> Number for Wrapping<T> where
    Self: Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
}

impl Number for f16 {
    fn canonical(self) -> f16 {
        if self.is_nan() { f16::NAN } else { self }
    }
}

impl Number for f32 {
    #[inline(always)]
    fn canonical(self) -> f32 {
        if self.is_nan() { f32::NAN } else { self }
    }
}

impl Number for f64 {
    #[inline(always)]
    fn canonical(self) -> f64 {
        if self.is_nan() { f64::NAN } else { self }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Complex<T> {
    re: T,
    im: T,
}

/// An element of `MPI_MINLOC` or `MPI_MAXLOC` as it lies in the packed stream.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct Located<Value, Index> {
    value: Value,
    index: Index,
}

pub(super) struct Sum;
pub(super) struct Product;
/// The greater (`MAX`) or the lesser; the left one if they are equal or cannot be compared.
pub(super) struct Extreme<const MAX: bool>;
/// The pair with the extreme value; of equal values, the one with the lower index.
pub(super) struct ExtremeLocation<const MAX: bool>;
pub(super) struct And;
pub(super) struct Or;
pub(super) struct Xor;
/// `F` on truth values: anything but zero is true, and the result is 0 or 1.
pub(super) struct Logical<F>(F);
/// The left (`LEFT`) or the right operand as it is.
pub(super) struct Keep<const LEFT: bool>;

impl<T: Number> Function<T> for Sum {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        (left + right).canonical()
    }
}

impl<T: Number> Function<T> for Product {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        (left * right).canonical()
    }
}

impl<T: Number> Function<Complex<T>> for Product {
    #[inline(always)]
    fn of(left: Complex<T>, right: Complex<T>) -> Complex<T> {
        Complex {
            re: (left.re * right.re - left.im * right.im).canonical(),
            im: (left.re * right.im + left.im * right.re).canonical(),
        }
    }
}

#[inline(always)]
fn beats<T: PartialOrd, const MAX: bool>(challenger: &T, holder: &T) -> bool {
    if MAX { challenger > holder } else { challenger < holder }
}

impl<T: PartialOrd, const MAX: bool> Function<T> for Extreme<MAX> {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        if beats::<T, MAX>(&right, &left) { right } else { left }
    }
}

impl<Value, Index, const MAX: bool> Function<Located<Value, Index>> for ExtremeLocation<MAX>
where
    Value: Copy + PartialOrd,
    Index: Copy + PartialOrd,
{
    #[inline(always)]
    fn of(left: Located<Value, Index>, right: Located<Value, Index>) -> Located<Value, Index> {
        let (Located { value, index }, Located { value: rival, index: rival_index }) =
            (left, right);
        let wins = beats::<Value, MAX>(&rival, &value) || (rival == value && rival_index < index);
        if wins { right } else { left }
    }
}

impl<T: BitAnd<Output = T>> Function<T> for And {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        left & right
    }
}

impl<T: BitOr<Output = T>> Function<T> for Or {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        left | right
    }
}

impl<T: BitXor<Output = T>> Function<T> for Xor {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        left ^ right
    }
}

impl<T: PartialEq + From<bool>, F: Function<bool>> Function<T> for Logical<F> {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        F::of(left != false.into(), right != false.into()).into()
    }
}

impl<T, const LEFT: bool> Function<T> for Keep<LEFT> {
    #[inline(always)]
    fn of(left: T, right: T) -> T {
        if LEFT { left } else { right }
    }
}
