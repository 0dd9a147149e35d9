//! Error codes and error handlers.

use std::rc::Rc;

use crate::base::error::{ErrorHandler, ErrorOwner, StandaloneHandler, codes};
use crate::c::prelude::*;
use crate::objects::communicator::directory;

/// The class of an error code.
#[mpi_call]
pub unsafe extern "C" fn MPI_Error_class(errorcode: c_int, errorclass: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let class = codes::class_of(errorcode).or_raise(&call)?;
    errorclass.set("errorclass", class).or_raise(&call)?;
    Ok(())
}

/// What went wrong. A recent code gives its whole sentence; an old one, its class.
#[mpi_call]
pub unsafe extern "C" fn MPI_Error_string(
    errorcode: c_int,
    string: Out<c_char>,
    resultlen: Out<c_int>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let text = codes::text_of(errorcode).or_raise(&call)?;
    let len = string.set_text("string", text, MPI_MAX_ERROR_STRING).or_raise(&call)?;
    resultlen.set("resultlen", len).or_raise(&call)?;
    Ok(())
}

/// Makes an error class of the program's own.
#[mpi_call]
pub unsafe extern "C" fn MPI_Add_error_class(errorclass: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let errorclass = errorclass.cell("errorclass").or_raise(&call)?;
    errorclass.set(codes::add(None).or_raise(&call)?);
    Ok(())
}

/// Makes an error code in a class.
#[mpi_call]
pub unsafe extern "C" fn MPI_Add_error_code(errorclass: c_int, errorcode: Out<c_int>) -> Outcome {
    let call = enter_anytime(&entry);
    let errorcode = errorcode.cell("errorcode").or_raise(&call)?;
    errorcode.set(codes::add(Some(errorclass)).or_raise(&call)?);
    Ok(())
}

/// Gives an added code or class its text.
#[mpi_call]
pub unsafe extern "C" fn MPI_Add_error_string(errorcode: c_int, string: In<c_char>) -> Outcome {
    let call = enter_anytime(&entry);
    let text =
        string.bounded("string", MPI_MAX_ERROR_STRING as usize, MPI_ERR_ARG).or_raise(&call)?;
    codes::set_text(errorcode, Some(text.into())).or_raise(&call)?;
    Ok(())
}

/// Forgets an added class, which must have no codes and no text.
#[mpi_call]
pub unsafe extern "C" fn MPI_Remove_error_class(errorclass: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    codes::remove(errorclass, true).or_raise(&call)?;
    Ok(())
}

/// Forgets an added code, which must have no text.
#[mpi_call]
pub unsafe extern "C" fn MPI_Remove_error_code(errorcode: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    codes::remove(errorcode, false).or_raise(&call)?;
    Ok(())
}

/// Forgets the text of an added code or class.
#[mpi_call]
pub unsafe extern "C" fn MPI_Remove_error_string(errorcode: c_int) -> Outcome {
    let call = enter_anytime(&entry);
    codes::set_text(errorcode, None).or_raise(&call)?;
    Ok(())
}

/// Makes an error handler for communicators.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_create_errhandler(
    comm_errhandler_fn: Callback<MPI_Comm_errhandler_function>,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let function = comm_errhandler_fn.function("comm_errhandler_fn").or_raise(&call)?;
    create_errhandler(function, errhandler).or_raise(&call)?;
    Ok(())
}

/// Says what happens when a call on the communicator fails.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_set_errhandler(
    comm: MPI_Comm,
    errhandler: MPI_Errhandler,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    comm.error_handler.set(ERROR_HANDLERS.get::<MPI_Comm>(errhandler).or_raise(&call)?);
    directory::publish(&comm);
    Ok(())
}

/// The communicator's error handler. Free the handle with `MPI_Errhandler_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_get_errhandler(
    comm: MPI_Comm,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    get_errhandler(&*comm, errhandler).or_raise(&call)?;
    Ok(())
}

/// Runs the communicator's error handler.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_call_errhandler(comm: MPI_Comm, errorcode: c_int) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    call.call_errhandler(&*comm, errorcode);
    Ok(())
}

/// Frees the handle. Objects that use the handler keep it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Errhandler_free(errhandler: Out<MPI_Errhandler>) -> Outcome {
    let call = enter_anytime(&entry);
    let errhandler = errhandler.cell("errhandler").or_raise(&call)?;
    ERROR_HANDLERS.free(errhandler.get()).or_raise(&call)?;
    errhandler.set(MPI_ERRHANDLER_NULL);
    Ok(())
}

/// `MPI_Comm_create_errhandler`, for any kind of object.
pub(super) fn create_errhandler<H: Handle + 'static>(
    function: unsafe extern "C" fn(*mut H, *mut c_int, ...),
    errhandler: Out<MPI_Errhandler>,
) -> Result {
    // SAFETY: C promised a function of this type, and both pointers outlive the call.
    let run = move |mut object: H, mut code: c_int| unsafe { function(&mut object, &mut code) };
    errhandler.cell("errhandler")?.set(ERROR_HANDLERS.create(run)?);
    Ok(())
}

/// `MPI_Comm_get_errhandler`, for any kind of object.
pub(super) fn get_errhandler(owner: &dyn ErrorOwner, errhandler: Out<MPI_Errhandler>) -> Result {
    errhandler.cell("errhandler")?.set(ERROR_HANDLERS.handle_for(owner.error_handler().get())?);
    Ok(())
}

/// The argument `errhandler` of a call that makes an object from nothing. It also hears of that
/// call's own errors, and is then given the null handle.
pub(super) fn own_handler<H: Handle, State>(
    call: &Call<State>,
    errhandler: MPI_Errhandler,
) -> Result<ErrorHandler> {
    let handler = match errhandler {
        MPI_ERRHANDLER_NULL => ErrorHandler::Fatal,
        _ => ERROR_HANDLERS.get::<H>(errhandler)?,
    };
    call.raise_errors_on(Rc::new(StandaloneHandler::new::<H>(handler.clone())));
    Ok(handler)
}
