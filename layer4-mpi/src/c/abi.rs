//! Asking about the ABI.
//!
//! The library's Fortran datatypes are fixed: they are gfortran's, and Flang's are the same. So a
//! program can ask about them, and cannot set them.

use crate::c::prelude::*;
use crate::objects::info::Info;

/// The version of the standard ABI that the library implements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abi_get_version(
    abi_major: Out<c_int>,
    abi_minor: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    abi_major.set("abi_major", MPI_ABI_VERSION).or_raise(&call)?;
    abi_minor.set("abi_minor", MPI_ABI_SUBVERSION).or_raise(&call)?;
    Ok(())
}

/// The sizes of MPI's integer types, in a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abi_get_info(info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime(&entry);
    let mut sizes = Info::default();
    sizes.set("mpi_aint_size", size_of::<MPI_Aint>().to_string());
    sizes.set("mpi_count_size", size_of::<MPI_Count>().to_string());
    sizes.set("mpi_offset_size", size_of::<MPI_Offset>().to_string());
    let info = info.cell("info").or_raise(&call)?;
    info.set(call.new_info(sizes).or_raise(&call)?);
    Ok(())
}

/// The sizes of the Fortran datatypes, and which optional ones exist, in a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abi_get_fortran_info(info: Out<MPI_Info>) -> Outcome {
    let call = enter_anytime(&entry);
    let mut types = Info::default();
    for (name, size) in
        [("logical", "4"), ("integer", "4"), ("real", "4"), ("double_precision", "8")]
    {
        types.set(format!("mpi_{name}_size"), size);
    }
    let optional: [(&str, &[u8]); 4] = [
        ("logical", &[1, 2, 4, 8, 16]),
        ("integer", &[1, 2, 4, 8, 16]),
        ("real", &[2, 4, 8, 16]),
        ("complex", &[4, 8, 16, 32]),
    ];
    for (name, sizes) in optional {
        sizes.iter().for_each(|size| types.set(format!("mpi_{name}{size}_supported"), "true"));
    }
    types.set("mpi_double_complex_supported", "true");
    let info = info.cell("info").or_raise(&call)?;
    info.set(call.new_info(types).or_raise(&call)?);
    Ok(())
}

/// Fails with `MPI_ERR_ABI`, because the Fortran datatypes are set already.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abi_set_fortran_info(info: MPI_Info) -> Outcome {
    let call = enter_anytime(&entry);
    call.info(info).or_raise(&call)?;
    already_set("MPI_Abi_get_fortran_info").or_raise(&call)?;
    Ok(())
}

/// Fortran's `.TRUE.` and `.FALSE.`, in `logical_size` bytes each.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abi_get_fortran_booleans(
    logical_size: c_int,
    logical_true: Out<c_void>,
    logical_false: Out<c_void>,
    is_set: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let size = logical_size.size("logical_size", MPI_ERR_ARG).or_raise(&call)?;
    let why = format_args!("logical_size is {size}; use a power of two");
    require(size.is_power_of_two(), MPI_ERR_ARG, why).or_raise(&call)?;
    let is_known = size <= size_of::<u128>();
    is_set.set("is_set", is_known.into()).or_raise(&call)?;
    if is_known {
        store_logical(logical_true, "logical_true", size, true).or_raise(&call)?;
        store_logical(logical_false, "logical_false", size, false).or_raise(&call)?;
    }
    Ok(())
}

/// Fails with `MPI_ERR_ABI`, because `.TRUE.` and `.FALSE.` are set already.
#[mpi_call]
pub unsafe extern "C" fn MPI_Abi_set_fortran_booleans(
    _logical_size: c_int,
    _logical_true: Out<c_void>,
    _logical_false: Out<c_void>,
) -> Outcome {
    let call = enter_anytime(&entry);
    already_set("MPI_Abi_get_fortran_booleans").or_raise(&call)?;
    Ok(())
}

fn store_logical(place: Out<c_void>, argument: &str, size: usize, value: bool) -> Result {
    let bytes = place.cast::<u8>().cells(argument, size)?;
    bytes.iter().for_each(|byte| byte.set(0));
    bytes[if cfg!(target_endian = "little") { 0 } else { size - 1 }].set(value.into());
    Ok(())
}

fn already_set(query: &str) -> Result {
    Err(Error::new(
        MPI_ERR_ABI,
        format_args!("Fortran's types are fixed as gfortran's; {query} gives them"),
    ))
}
