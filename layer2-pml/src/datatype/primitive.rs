//! The kinds of element that predefined datatypes hold.

use std::ffi::c_long;

use strum::VariantArray;

/// What a predefined datatype holds. Types that differ only in name, such as `MPI_INT`,
/// `MPI_INT32_T` and `MPI_INTEGER`, share one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
#[allow(missing_docs, reason = "the numbers are named as in Rust")]
#[non_exhaustive]
pub enum Primitive {
    /// `MPI_BYTE` and `MPI_PACKED`: bits with no meaning.
    Byte,
    /// C's `char`, whose sign depends on the platform.
    Char,
    /// C's `wchar_t`.
    WideChar,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    /// C's `long`: apart from the other integers because external32 gives it four bytes.
    Long,
    /// C's `unsigned long`.
    UnsignedLong,
    /// C's `_Bool`, and Fortran's `LOGICAL*1`.
    Bool,
    Logical16,
    Logical32,
    Logical64,
    Logical128,
    F16,
    F32,
    F64,
    /// IEEE quadruple precision, Fortran's `REAL*16`.
    F128,
    /// C's `long double`: 80 bits stored in 16 bytes on x86-64.
    LongDouble,
    ComplexF16,
    ComplexF32,
    ComplexF64,
    ComplexF128,
    ComplexLongDouble,
    /// This and the rest are the (value, index) pairs of `MPI_MINLOC` and `MPI_MAXLOC`.
    FloatInt,
    DoubleInt,
    LongInt,
    TwoInt,
    ShortInt,
    LongDoubleInt,
    TwoFloat,
    TwoDouble,
}

impl Primitive {
    /// Every kind, in the order of their numbers.
    pub const ALL: &[Primitive] = Primitive::VARIANTS;

    /// The bytes that one element takes in the packed stream, where a pair has no padding.
    pub const fn size(self) -> usize {
        use Primitive::*;
        match self {
            Byte | Char | I8 | U8 | Bool => 1,
            I16 | U16 | Logical16 | F16 => 2,
            WideChar | I32 | U32 | Logical32 | F32 => 4,
            I64 | U64 | Logical64 | F64 => 8,
            Long | UnsignedLong => size_of::<c_long>(),
            I128 | Logical128 | F128 | LongDouble => 16,
            _ => match self.halves() {
                Some((first, second)) => first.size() + second.size(),
                None => unreachable!(),
            },
        }
    }

    /// The value and the index, if this is a pair.
    pub const fn pair(self) -> Option<(Primitive, Primitive)> {
        use Primitive::*;
        Some(match self {
            FloatInt => (F32, I32),
            DoubleInt => (F64, I32),
            LongInt => (Long, I32),
            TwoInt => (I32, I32),
            ShortInt => (I16, I32),
            LongDoubleInt => (LongDouble, I32),
            TwoFloat => (F32, F32),
            TwoDouble => (F64, F64),
            _ => return None,
        })
    }

    /// The two numbers in a pair or a complex number.
    pub(super) const fn halves(self) -> Option<(Primitive, Primitive)> {
        use Primitive::*;
        match self {
            ComplexF16 => Some((F16, F16)),
            ComplexF32 => Some((F32, F32)),
            ComplexF64 => Some((F64, F64)),
            ComplexF128 => Some((F128, F128)),
            ComplexLongDouble => Some((LongDouble, LongDouble)),
            _ => self.pair(),
        }
    }

    /// The alignment that a C compiler gives it in a struct.
    pub(super) fn alignment(self) -> usize {
        self.halves().map_or(self.size(), |(first, second)| first.size().max(second.size()))
    }
}
