//! Making and freeing windows, and their attributes.

use std::rc::Rc;

use super::attribute::{create_keyval, free_keyval, report};
use crate::c::prelude::*;
use crate::window::Window;

impl Call {
    /// The argument `win`. From here on, this call's errors go to its handler.
    fn window(&self, handle: MPI_Win) -> Result<Rc<Window>> {
        self.windows.get("win", handle).inspect(|window| self.blame(window.clone()))
    }
}

/// Makes a window over `size` bytes of each rank's memory. Every rank of `comm` calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_create(
    base: Out<c_void>,
    size: MPI_Aint,
    disp_unit: Displacement,
    info: MPI_Info,
    comm: MPI_Comm,
    win: Out<MPI_Win>,
) -> Outcome {
    let call = enter("MPI_Win_create")?;
    let (comm, win) = (call.comm(comm)?, win.cell("win")?);
    comm.require_intra()?;
    call.info(info)?;
    size.size("size", MPI_ERR_SIZE)?;
    let why = format_args!("disp_unit is {disp_unit}; use one from 1 to {}", c_int::MAX);
    require((1..=c_int::MAX.wide()).contains(&disp_unit.wide()), MPI_ERR_DISP, why)?;
    win.set(call.create_window(&comm, base.raw(), size, disp_unit.wide() as c_int)?);
    Ok(())
}

/// Frees a window, once every rank of its group has called this.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_free(win: Out<MPI_Win>) -> Outcome {
    let call = enter("MPI_Win_free")?;
    let win = win.cell("win")?;
    call.free_window(&*call.window(win.get())?)?;
    win.set(MPI_WIN_NULL);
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
    let call = enter("MPI_Win_create_keyval")?;
    create_keyval(&call, win_copy_attr_fn, win_delete_attr_fn, win_keyval, extra_state)
}

/// Frees a key. The attributes that use it stay.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_free_keyval(win_keyval: Out<c_int>) -> Outcome {
    let call = enter("MPI_Win_free_keyval")?;
    free_keyval::<MPI_Win>(&call, win_keyval)
}

/// Caches a value on a window.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_set_attr(
    win: MPI_Win,
    win_keyval: c_int,
    attribute_val: Out<c_void>,
) -> Outcome {
    let call = enter("MPI_Win_set_attr")?;
    let (window, key) = (call.window(win)?, call.keyvals.get::<MPI_Win>(win_keyval)?);
    window.attributes.set(win, key, attribute_val.raw())?;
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
    let call = enter("MPI_Win_get_attr")?;
    report(call.window(win)?.attribute(&call, win_keyval)?, attribute_val, flag)
}

/// Deletes a window's attribute.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_delete_attr(win: MPI_Win, win_keyval: c_int) -> Outcome {
    let call = enter("MPI_Win_delete_attr")?;
    call.window(win)?.attributes.delete(win, &*call.keyvals.get::<MPI_Win>(win_keyval)?)?;
    Ok(())
}
