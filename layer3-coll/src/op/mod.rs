//! Reduction operators: how two ranks' elements become one.
//!
//! An algorithm sees only a [`Reduction`] and packed bytes, which it may cut at any multiple of
//! [`Reduction::element_size`].
//!
//! ```
//! use glass_coll::{Operator, Reduction};
//! use glass_pml::{Buffer, Primitive};
//!
//! let sum = Reduction::predefined(Operator::Sum, Primitive::U8).unwrap();
//! let total = Buffer::from_bytes(&[10, 20]);
//! sum.apply(&Buffer::from_bytes(&[1, 2]), &total);
//! assert_eq!(total.to_vec(), [11, 22]);
//! ```

#![allow(unsafe_code)]

mod functions;
mod kernel;
mod table;
#[cfg(test)]
mod tests;
#[cfg(not(target_family = "wasm"))]
mod wide_float;

use std::rc::Rc;

use glass_pml::{Buffer, Primitive};

use self::kernel::{Kernel, Vectors};
use crate::algorithms::shape::segments;

/// The predefined operators. Integer arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// `MPI_SUM`
    Sum,
    /// `MPI_PROD`
    Product,
    /// `MPI_MIN`
    Min,
    /// `MPI_MAX`
    Max,
    /// `MPI_BAND`
    BitAnd,
    /// `MPI_BOR`
    BitOr,
    /// `MPI_BXOR`
    BitXor,
    /// `MPI_LAND`
    LogicalAnd,
    /// `MPI_LOR`
    LogicalOr,
    /// `MPI_LXOR`
    LogicalXor,
    /// `MPI_MINLOC`
    MinLoc,
    /// `MPI_MAXLOC`
    MaxLoc,
    /// `MPI_REPLACE`: the left operand, which in an accumulate is the origin's.
    Replace,
    /// `MPI_NO_OP`: the right operand, which in an accumulate is the target's.
    NoOp,
}

impl Operator {
    /// Whether the order of the operands makes no difference.
    pub fn is_commutative(self) -> bool {
        !matches!(self, Operator::Replace | Operator::NoOp)
    }
}

/// A user's operator: replaces its second argument by `first op second`. Both are contiguous.
pub type UserFunction = Rc<dyn Fn(&Buffer, &Buffer)>;

/// An operator bound to a type of element.
#[derive(Clone)]
pub struct Reduction {
    element_size: usize,
    freedom: Freedom,
    code: Code,
}

/// What may change without changing the result. It is as wide as a word, so that a `Reduction` has
/// no padding and is copied in whole words.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
enum Freedom {
    /// The order and the grouping, to the last bit.
    Exact,
    /// The order and the grouping, as far as the standard is concerned.
    Commutative,
    /// Only the grouping, and that only as far as the standard is concerned.
    Associative,
}

#[derive(Clone)]
enum Code {
    Predefined(Kernel),
    User(UserFunction),
    /// No arithmetic: the model is only told how many bytes would be combined.
    Modelled(Rc<dyn Fn(usize)>),
}

impl Reduction {
    /// `operator` on elements of `primitive`, or `None` if the standard does not define that.
    #[inline]
    pub fn predefined(operator: Operator, primitive: Primitive) -> Option<Reduction> {
        let freedom = match operator.is_commutative() {
            true if table::is_integral(primitive) => Freedom::Exact,
            true => Freedom::Commutative,
            false => Freedom::Associative,
        };
        Some(Reduction {
            element_size: primitive.size(),
            freedom,
            code: Code::Predefined(table::kernel(operator, primitive, Vectors::widest())?),
        })
    }

    /// A user's `function` on elements of `element_size` packed bytes. It is never called with
    /// no elements.
    pub fn user(element_size: usize, commutative: bool, function: UserFunction) -> Reduction {
        // Algorithms divide by the size, and a type of size zero gives them no bytes anyway.
        Reduction {
            element_size: element_size.max(1),
            freedom: if commutative { Freedom::Commutative } else { Freedom::Associative },
            code: Code::User(function),
        }
    }

    /// Stands for `MPI_SUM` in the model: on bytes if `element_size` is 1, and otherwise on floats.
    pub(crate) fn modelled(element_size: usize, charge: Rc<dyn Fn(usize)>) -> Reduction {
        let freedom = if element_size == 1 { Freedom::Exact } else { Freedom::Commutative };
        Reduction { element_size, freedom, code: Code::Modelled(charge) }
    }

    /// Was it made by [`Reduction::user`]?
    pub fn is_user_defined(&self) -> bool {
        matches!(self.code, Code::User(_))
    }

    /// The packed bytes of one element; never zero.
    #[inline]
    pub fn element_size(&self) -> usize {
        self.element_size
    }

    /// Whether an algorithm may combine ranks in any order.
    #[inline]
    pub fn is_commutative(&self) -> bool {
        self.freedom != Freedom::Associative
    }

    /// Whether every order gives the same bits. Only a predefined operator on integers does: even
    /// a floating-point minimum depends on the order, if it meets a NaN or zeros of both signs.
    #[inline]
    pub fn is_exact(&self) -> bool {
        self.freedom == Freedom::Exact
    }

    /// Can its code leave the result only in the right operand, as a user's function does?
    #[inline]
    pub(crate) fn overwrites_right(&self) -> bool {
        matches!(self.code, Code::User(_))
    }

    /// `right_and_result = left op right_and_result`, as a user's function does it.
    #[inline]
    pub fn apply(&self, left: &Buffer, right_and_result: &Buffer) {
        self.combine(left, right_and_result, right_and_result);
    }

    /// `result = left op right`, element by element. `result` may be either operand or a third
    /// buffer. A buffer with gaps is packed first.
    ///
    /// # Panics
    /// If the lengths differ.
    #[inline]
    pub fn combine(&self, left: &Buffer, right: &Buffer, result: &Buffer) {
        let len = result.len();
        assert!(left.len() == len && right.len() == len, "operands differ in length");
        debug_assert_eq!(len % self.element_size, 0, "operands end inside an element");
        match (&self.code, left.contiguous(), right.contiguous(), result.contiguous()) {
            _ if len == 0 => {}
            (Code::Predefined(kernel), Some(left), Some(right), Some(result)) => {
                // SAFETY: each buffer is contiguous, and so valid for its `len` bytes.
                unsafe { kernel(left, right, result, len) }
            }
            (Code::User(function), Some(_), from, Some(into)) if from == Some(into) => {
                function(left, result);
            }
            (Code::Modelled(charge), ..) => charge(len),
            _ => self.combine_by_copying(left, right, result),
        }
    }

    /// Brings the operands into the form that [`Reduction::combine`] handles directly. It copies a
    /// piece at a time, so that its temporaries stay small.
    #[inline(never)]
    fn combine_by_copying(&self, left: &Buffer, right: &Buffer, result: &Buffer) {
        const PIECE: usize = 64 << 10;
        // They stand for memory that could not be had, so the call has failed already.
        if [left, right, result].into_iter().any(Buffer::is_unbacked) {
            return;
        }
        let packed = |buffer: &Buffer| {
            let copy = Buffer::scratch(buffer.len());
            copy.copy_from(buffer);
            copy
        };
        for bytes in segments(result.len(), PIECE, self.element_size) {
            let [left, right, result] = [left, right, result].map(|it| it.slice(bytes.clone()));
            let left = if left.contiguous().is_some() { left } else { packed(&left) };
            if result.contiguous().is_some() && result.contiguous() != left.contiguous() {
                result.copy_from(&right);
                self.apply(&left, &result);
            } else {
                let combined = packed(&right);
                self.apply(&left, &combined);
                result.copy_from(&combined);
            }
        }
    }
}

impl std::fmt::Debug for Reduction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Reduction")
            .field("element_size", &self.element_size)
            .field("commutative", &self.is_commutative())
            .finish_non_exhaustive()
    }
}
