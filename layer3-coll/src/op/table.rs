//! Which operators the standard allows on which types, and the kernel for each.

use std::ffi::{c_char, c_long, c_ulong};
use std::num::Wrapping;

use glass_pml::Primitive;
use half::f16;

use super::Operator;
use super::functions::{
    And, Complex, Extreme, ExtremeLocation, Keep, Located, Logical, Number, Or, Product, Sum, Xor,
};
use super::kernel::{Kernel, Vectors, one_by_one};

pub(super) fn kernel(operator: Operator, primitive: Primitive, vectors: Vectors) -> Option<Kernel> {
    use Primitive::*;
    let row = Row { operator, vectors };
    match operator {
        Operator::Replace => return Some(vectors.kernel::<u8, Keep<true>>()),
        Operator::NoOp => return Some(vectors.kernel::<u8, Keep<false>>()),
        _ => {}
    }
    match primitive {
        Byte => row.bitwise(),
        // The standard leaves `MPI_CHAR` out, but other libraries allow it and programs use it.
        Char => row.integer::<c_char, u8>(),
        I8 => row.integer::<i8, u8>(),
        I16 => row.integer::<i16, u16>(),
        I32 => row.integer::<i32, u32>(),
        I64 => row.integer::<i64, u64>(),
        I128 => row.integer::<i128, u128>(),
        U8 => row.integer::<u8, u8>(),
        U16 => row.integer::<u16, u16>(),
        U32 => row.integer::<u32, u32>(),
        U64 => row.integer::<u64, u64>(),
        Long => row.integer::<c_long, c_ulong>(),
        UnsignedLong => row.integer::<c_ulong, c_ulong>(),
        Bool => row.logical::<u8>(),
        Logical16 => row.logical::<u16>(),
        Logical32 => row.logical::<u32>(),
        Logical64 => row.logical::<u64>(),
        Logical128 => row.logical::<u128>(),
        F16 => row.real::<f16>(),
        F32 => row.real::<f32>(),
        F64 => row.real::<f64>(),
        ComplexF16 => row.complex::<f16>(),
        ComplexF32 => row.complex::<f32>(),
        ComplexF64 => row.complex::<f64>(),
        FloatInt => row.located::<f32, i32>(),
        DoubleInt => row.located::<f64, i32>(),
        LongInt => row.located::<c_long, i32>(),
        TwoInt => row.located::<i32, i32>(),
        ShortInt => row.located::<i16, i32>(),
        TwoFloat => row.located::<f32, f32>(),
        TwoDouble => row.located::<f64, f64>(),
        _ => wide_kernel(row, primitive),
    }
}

/// For the floating-point types whose arithmetic is in C.
#[cfg(not(target_family = "wasm"))]
fn wide_kernel(row: Row, primitive: Primitive) -> Option<Kernel> {
    use super::wide_float::{LongDouble, Quadruple};
    match primitive {
        Primitive::F128 => row.real::<Quadruple>(),
        Primitive::LongDouble => row.real::<LongDouble>(),
        Primitive::ComplexF128 => row.complex::<Quadruple>(),
        Primitive::ComplexLongDouble => row.complex::<LongDouble>(),
        Primitive::LongDoubleInt => row.located::<LongDouble, i32>(),
        // `wchar_t` has no arithmetic.
        _ => None,
    }
}

/// A build for WebAssembly has no C compiler, and so does without those types.
#[cfg(target_family = "wasm")]
fn wide_kernel(_: Row, _: Primitive) -> Option<Kernel> {
    None
}

/// Is there no floating-point number in it?
#[inline]
pub(super) fn is_integral(primitive: Primitive) -> bool {
    use Primitive::*;
    matches!(primitive, Byte | Char | I8 | I16 | I32 | I64 | I128 | U8 | U16 | U32 | U64)
        || matches!(primitive, Long | UnsignedLong | LongInt | TwoInt | ShortInt)
        || matches!(primitive, Bool | Logical16 | Logical32 | Logical64 | Logical128)
}

/// One operator's row of the table. Each method is one of the standard's groups of types.
#[derive(Clone, Copy)]
struct Row {
    operator: Operator,
    vectors: Vectors,
}

impl Row {
    /// Only comparison depends on the sign, so the other kernels are shared with `Unsigned`.
    fn integer<T: Copy + PartialOrd, Unsigned: Copy + PartialEq + From<bool>>(
        self,
    ) -> Option<Kernel>
    where
        Wrapping<Unsigned>: Number,
    {
        self.arithmetic::<Wrapping<Unsigned>>()
            .or_else(|| self.ordered::<T>())
            .or_else(|| self.logical::<Unsigned>())
            .or_else(|| self.bitwise())
    }

    fn real<T: Number + PartialOrd>(self) -> Option<Kernel> {
        self.arithmetic::<T>().or_else(|| self.ordered::<T>())
    }

    fn complex<T: Number>(self) -> Option<Kernel> {
        match self.operator {
            Operator::Product => Some(one_by_one::<Complex<T>, Product>),
            // A complex sum is a sum of twice as many reals.
            _ => self.arithmetic::<T>(),
        }
    }

    fn arithmetic<T: Number>(self) -> Option<Kernel> {
        match self.operator {
            Operator::Sum => Some(self.vectors.kernel::<T, Sum>()),
            Operator::Product => Some(self.vectors.kernel::<T, Product>()),
            _ => None,
        }
    }

    fn ordered<T: Copy + PartialOrd>(self) -> Option<Kernel> {
        match self.operator {
            Operator::Min => Some(self.vectors.kernel::<T, Extreme<false>>()),
            Operator::Max => Some(self.vectors.kernel::<T, Extreme<true>>()),
            _ => None,
        }
    }

    fn logical<T: Copy + PartialEq + From<bool>>(self) -> Option<Kernel> {
        match self.operator {
            Operator::LogicalAnd => Some(self.vectors.kernel::<T, Logical<And>>()),
            Operator::LogicalOr => Some(self.vectors.kernel::<T, Logical<Or>>()),
            Operator::LogicalXor => Some(self.vectors.kernel::<T, Logical<Xor>>()),
            _ => None,
        }
    }

    fn bitwise(self) -> Option<Kernel> {
        match self.operator {
            Operator::BitAnd => Some(self.vectors.kernel::<u8, And>()),
            Operator::BitOr => Some(self.vectors.kernel::<u8, Or>()),
            Operator::BitXor => Some(self.vectors.kernel::<u8, Xor>()),
            _ => None,
        }
    }

    fn located<Value: Copy + PartialOrd, Index: Copy + PartialOrd>(self) -> Option<Kernel> {
        match self.operator {
            Operator::MinLoc => Some(one_by_one::<Located<Value, Index>, ExtremeLocation<false>>),
            Operator::MaxLoc => Some(one_by_one::<Located<Value, Index>, ExtremeLocation<true>>),
            _ => None,
        }
    }
}
