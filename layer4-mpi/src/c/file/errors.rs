//! The error handlers of files, and of `MPI_FILE_NULL`.

use std::rc::Rc;

use crate::base::error::ErrorOwner;
use crate::c::errors::{create_errhandler, get_errhandler};
use crate::c::prelude::*;

fn file_or_null(call: &Call, handle: MPI_File) -> Result<Rc<dyn ErrorOwner>> {
    if handle != MPI_FILE_NULL {
        return Ok(call.file(handle)?);
    }
    call.raise_errors_on_null_file();
    Ok(call.services().files.null.clone())
}

/// Makes an error handler for files.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_create_errhandler(
    file_errhandler_fn: Callback<MPI_File_errhandler_function>,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let function = file_errhandler_fn.function("file_errhandler_fn").or_raise(&call)?;
    create_errhandler(function, errhandler).or_raise(&call)?;
    Ok(())
}

/// Says what happens when a call on the file fails. Files that are opened later inherit the handler
/// of `MPI_FILE_NULL`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_set_errhandler(
    file: MPI_File,
    errhandler: MPI_Errhandler,
) -> Outcome {
    let call = enter(&entry)?;
    let file = file_or_null(&call, file).or_raise(&call)?;
    file.error_handler().set(ERROR_HANDLERS.get::<MPI_File>(errhandler).or_raise(&call)?);
    Ok(())
}

/// The file's error handler. Free the handle with `MPI_Errhandler_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_get_errhandler(
    file: MPI_File,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter(&entry)?;
    let file = file_or_null(&call, file).or_raise(&call)?;
    get_errhandler(&*file, errhandler).or_raise(&call)?;
    Ok(())
}

/// Runs the file's error handler.
#[mpi_call]
pub unsafe extern "C" fn MPI_File_call_errhandler(fh: MPI_File, errorcode: c_int) -> Outcome {
    let call = enter(&entry)?;
    call.call_errhandler(&*file_or_null(&call, fh).or_raise(&call)?, errorcode);
    Ok(())
}
