//! The datatypes that `mpi.h` names.

use std::rc::Rc;

use glass_pml::Primitive;

use super::{Contents, Datatype};
use crate::abi::*;
use crate::base::table::Table;

/// A table that holds the predefined datatypes.
pub fn predefined() -> Table<MPI_Datatype, Rc<Datatype>> {
    let (table, contents) = (Table::default(), Rc::new(Contents::of(MPI_COMBINER_NAMED)));
    for &(handle, name, primitive) in PREDEFINED {
        let datatype =
            Datatype::new(glass_pml::Datatype::predefined(primitive), contents.clone(), true);
        datatype.name.set(name);
        table.predefine(handle, Rc::new(datatype));
    }
    table
}

/// The pair type of a value and an index, or `MPI_DATATYPE_NULL`.
pub fn pair_of(value: MPI_Datatype, index: MPI_Datatype) -> MPI_Datatype {
    match (value, index) {
        (MPI_FLOAT, MPI_INT) => MPI_FLOAT_INT,
        (MPI_DOUBLE, MPI_INT) => MPI_DOUBLE_INT,
        (MPI_LONG, MPI_INT) => MPI_LONG_INT,
        (MPI_INT, MPI_INT) => MPI_2INT,
        (MPI_SHORT, MPI_INT) => MPI_SHORT_INT,
        (MPI_LONG_DOUBLE, MPI_INT) => MPI_LONG_DOUBLE_INT,
        (MPI_REAL, MPI_REAL) => MPI_2REAL,
        (MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION) => MPI_2DOUBLE_PRECISION,
        (MPI_INTEGER, MPI_INTEGER) => MPI_2INTEGER,
        _ => MPI_DATATYPE_NULL,
    }
}

macro_rules! named {
    ($($handle:ident $kind:ident)*) => { &[$(($handle, stringify!($handle), Primitive::$kind)),*] };
}

/// Fortran's types have the sizes that gfortran gives them.
const PREDEFINED: &[(MPI_Datatype, &str, Primitive)] = named! {
    MPI_AINT I64
    MPI_COUNT I64
    MPI_OFFSET I64
    MPI_PACKED Byte
    MPI_SHORT I16
    MPI_INT I32
    MPI_LONG Long
    MPI_LONG_LONG_INT I64
    MPI_UNSIGNED_SHORT U16
    MPI_UNSIGNED U32
    MPI_UNSIGNED_LONG UnsignedLong
    MPI_UNSIGNED_LONG_LONG U64
    MPI_FLOAT F32
    MPI_C_COMPLEX ComplexF32
    MPI_CXX_FLOAT_COMPLEX ComplexF32
    MPI_DOUBLE F64
    MPI_C_DOUBLE_COMPLEX ComplexF64
    MPI_CXX_DOUBLE_COMPLEX ComplexF64
    MPI_LOGICAL Logical32
    MPI_INTEGER I32
    MPI_REAL F32
    MPI_COMPLEX ComplexF32
    MPI_DOUBLE_PRECISION F64
    MPI_DOUBLE_COMPLEX ComplexF64
    MPI_CHARACTER Char
    MPI_LONG_DOUBLE LongDouble
    MPI_C_LONG_DOUBLE_COMPLEX ComplexLongDouble
    MPI_CXX_LONG_DOUBLE_COMPLEX ComplexLongDouble
    MPI_FLOAT_INT FloatInt
    MPI_DOUBLE_INT DoubleInt
    MPI_LONG_INT LongInt
    MPI_2INT TwoInt
    MPI_SHORT_INT ShortInt
    MPI_LONG_DOUBLE_INT LongDoubleInt
    MPI_2REAL TwoFloat
    MPI_2DOUBLE_PRECISION TwoDouble
    MPI_2INTEGER TwoInt
    MPI_C_BOOL Bool
    MPI_CXX_BOOL Bool
    MPI_WCHAR WideChar
    MPI_INT8_T I8
    MPI_UINT8_T U8
    MPI_CHAR Char
    MPI_SIGNED_CHAR I8
    MPI_UNSIGNED_CHAR U8
    MPI_BYTE Byte
    MPI_INT16_T I16
    MPI_UINT16_T U16
    MPI_INT32_T I32
    MPI_UINT32_T U32
    MPI_INT64_T I64
    MPI_UINT64_T U64
    MPI_LOGICAL1 Bool
    MPI_INTEGER1 I8
    MPI_LOGICAL2 Logical16
    MPI_INTEGER2 I16
    MPI_REAL2 F16
    MPI_LOGICAL4 Logical32
    MPI_INTEGER4 I32
    MPI_REAL4 F32
    MPI_COMPLEX4 ComplexF16
    MPI_LOGICAL8 Logical64
    MPI_INTEGER8 I64
    MPI_REAL8 F64
    MPI_COMPLEX8 ComplexF32
    MPI_LOGICAL16 Logical128
    MPI_INTEGER16 I128
    MPI_REAL16 F128
    MPI_COMPLEX16 ComplexF64
    MPI_COMPLEX32 ComplexF128
};
