//! Views and data representations.

use crate::c::prelude::*;
use crate::services::file::{Conversion, Registered, View};

/// Says which bytes of a file this rank sees, and rewinds both file pointers. Every rank of the
/// file calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_view(
    fh: MPI_File,
    disp: MPI_Offset,
    etype: MPI_Datatype,
    filetype: MPI_Datatype,
    datarep: In<c_char>,
    info: MPI_Info,
) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let arguments = datarep.text("datarep").and_then(|name| {
        let etype = call.committed_type("etype", etype)?;
        let filetype = call.committed_type("filetype", filetype)?;
        let representation = call.services().files.representation(&name)?;
        Ok((View::new(etype, filetype, representation, file.mode)?, call.info(info)?))
    });
    file.set_view(disp, arguments).or_raise(&call)?;
    Ok(())
}

/// This rank's view of a file. Free the two types, unless they are predefined.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_view(
    fh: MPI_File,
    disp: Out<MPI_Offset>,
    etype: Out<MPI_Datatype>,
    filetype: Out<MPI_Datatype>,
    datarep: Out<c_char>,
) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let view = file.view();
    let etype = etype.cell("etype").or_raise(&call)?;
    let filetype = filetype.cell("filetype").or_raise(&call)?;
    disp.set("disp", view.displacement as MPI_Offset).or_raise(&call)?;
    datarep
        .set_text("datarep", view.representation.name(), MPI_MAX_DATAREP_STRING)
        .or_raise(&call)?;
    etype.set(call.hand_out_datatype(view.etype.0, &view.etype.1).or_raise(&call)?);
    filetype.set(call.hand_out_datatype(view.filetype.0, &view.filetype.1).or_raise(&call)?);
    Ok(())
}

/// Which byte of the file an offset in the view stands for.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_byte_offset(
    fh: MPI_File,
    offset: MPI_Offset,
    disp: Out<MPI_Offset>,
) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let view = file.view();
    let position = view.position_of("offset", offset).or_raise(&call)?;
    let bytes = view.byte_offset(position).or_raise(&call)?;
    disp.set("disp", bytes as MPI_Offset).or_raise(&call)?;
    Ok(())
}

/// The extent that a type has in the representation of the file's view.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_type_extent(
    fh: MPI_File,
    datatype: MPI_Datatype,
    extent: Out<ByteCount>,
) -> Outcome {
    let call = enter(&entry)?;
    let file = call.file(fh).or_raise(&call)?;
    let view = file.view();
    let datatype = (datatype, call.datatypes.get("datatype", datatype).or_raise(&call)?);
    let layout = view.representation.layout_of(&datatype).or_raise(&call)?;
    extent.set_number("extent", layout.extent() as i64).or_raise(&call)?;
    Ok(())
}

/// Names a data representation of the program's own, for `MPI_File_set_view`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Register_datarep(
    datarep: In<c_char>,
    read_conversion_fn: Callback<ConversionFunction>,
    write_conversion_fn: Callback<ConversionFunction>,
    dtype_file_extent_fn: Callback<MPI_Datarep_extent_function>,
    extra_state: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    call.raise_errors_on_null_file();
    let state = extra_state.raw();
    let measure = dtype_file_extent_fn.function("dtype_file_extent_fn").or_raise(&call)?;
    let conversion = |argument, callback: Callback<ConversionFunction>| {
        let wrap = |function: ConversionFunction| -> Conversion {
            Box::new(move |buf, datatype, items, spelled, first| {
                let filebuf = spelled.contiguous().expect("it is a buffer of ours").cast();
                // SAFETY: C promised a function of this type, and `spelled` has room for the items.
                unsafe { function(buf, datatype, items as Count, filebuf, first as i64, state) }
            })
        };
        callback.unless_null(argument).map(|function| function.map(wrap))
    };
    call.services()
        .files
        .register(Registered {
            name: datarep.text("datarep").or_raise(&call)?,
            read: conversion("read_conversion_fn", read_conversion_fn).or_raise(&call)?,
            write: conversion("write_conversion_fn", write_conversion_fn).or_raise(&call)?,
            extent: Box::new(move |datatype| {
                let mut extent = 0;
                // SAFETY: C promised a function of this type, and the pointer outlives the call.
                (unsafe { measure(datatype, &mut extent, state) }, extent)
            }),
            known_extents: Default::default(),
        })
        .or_raise(&call)?;
    Ok(())
}
