//! A window's group, name, hints, error handler and attributes.

use crate::base::error::ErrorOwner;
use crate::c::attribute::{create_keyval, free_keyval, report, take_language};
use crate::c::errors::{create_errhandler, get_errhandler};
use crate::c::prelude::*;

/// The processes that share the window.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_get_group(win: MPI_Win, group: Out<MPI_Group>) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let comm = &window.comm;
    let group = group.cell("group").or_raise(&call)?;
    group.set(call.new_group_in(comm.session.clone(), comm.group.clone()).or_raise(&call)?);
    Ok(())
}

/// Names a window on this process.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_set_name(win: MPI_Win, win_name: In<c_char>) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.name.set_from("win_name", win_name).or_raise(&call)?;
    Ok(())
}

/// Gives a window's name, which is empty if it has not been named.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_get_name(
    win: MPI_Win,
    win_name: Out<c_char>,
    resultlen: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let name = match win {
        MPI_WIN_NULL => "MPI_WIN_NULL".into(),
        _ => call.window(win).or_raise(&call)?.name.bytes(),
    };
    let resultlen = resultlen.cell("resultlen").or_raise(&call)?;
    resultlen.set(win_name.set_text("win_name", name, MPI_MAX_OBJECT_NAME).or_raise(&call)?);
    Ok(())
}

/// Changes the window's hints. Those that `info` does not name stay as they are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_set_info(win: MPI_Win, info: MPI_Info) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    window.hints.set(&info);
    Ok(())
}

/// The window's hints, as a new info object.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_get_info(win: MPI_Win, info_used: Out<MPI_Info>) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let hints = window.hints.get();
    let info_used = info_used.cell("info_used").or_raise(&call)?;
    info_used.set(call.new_info(hints).or_raise(&call)?);
    Ok(())
}

/// Makes an error handler for windows.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_create_errhandler(
    win_errhandler_fn: Callback<MPI_Win_errhandler_function>,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter_anytime(&entry);
    let function = win_errhandler_fn.function("win_errhandler_fn").or_raise(&call)?;
    create_errhandler(function, errhandler).or_raise(&call)?;
    Ok(())
}

/// Says what happens when a call on the window fails.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_set_errhandler(
    win: MPI_Win,
    errhandler: MPI_Errhandler,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.error_handler().set(ERROR_HANDLERS.get::<MPI_Win>(errhandler).or_raise(&call)?);
    Ok(())
}

/// The window's error handler. Free the handle with `MPI_Errhandler_free`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_get_errhandler(
    win: MPI_Win,
    errhandler: Out<MPI_Errhandler>,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    get_errhandler(&*window, errhandler).or_raise(&call)?;
    Ok(())
}

/// Runs the window's error handler.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_call_errhandler(win: MPI_Win, errorcode: c_int) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    call.call_errhandler(&*window, errorcode);
    Ok(())
}

/// Makes a key for attributes of windows.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_create_keyval(
    win_copy_attr_fn: Callback<MPI_Win_copy_attr_function>,
    win_delete_attr_fn: Callback<MPI_Win_delete_attr_function>,
    win_keyval: Out<c_int>,
    extra_state: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    create_keyval(&call, win_copy_attr_fn, win_delete_attr_fn, win_keyval, extra_state)
        .or_raise(&call)
}

/// Frees a key. The attributes that use it stay.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_free_keyval(win_keyval: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    free_keyval::<MPI_Win>(&call, win_keyval).or_raise(&call)
}

/// Caches a value on a window.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_set_attr(
    win: MPI_Win,
    win_keyval: c_int,
    attribute_val: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let window = call.window(win).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Win>(win_keyval).or_raise(&call)?;
    window.attributes.set(win, key, attribute_val.raw(), language).or_raise(&call)?;
    Ok(())
}

/// Stores a window's attribute in the pointer that `attribute_val` points to.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_get_attr(
    win: MPI_Win,
    win_keyval: c_int,
    attribute_val: Out<c_void>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let window = call.window(win).or_raise(&call)?;
    let value = window.attribute(&call, win_keyval, language).or_raise(&call)?;
    report(value, attribute_val, flag).or_raise(&call)
}

/// Deletes a window's attribute.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_delete_attr(win: MPI_Win, win_keyval: c_int) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Win>(win_keyval).or_raise(&call)?;
    window.attributes.delete(win, &key).or_raise(&call)?;
    Ok(())
}
