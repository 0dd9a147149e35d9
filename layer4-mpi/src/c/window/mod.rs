//! One-sided communication: making and freeing windows.

mod access;
mod accumulate;
mod arguments;
mod epoch;
mod properties;
mod shortcut;

use std::rc::Rc;

use crate::base::pointer::FIRST_PAGE;
use crate::c::prelude::*;
use crate::services::window::{Flavor, Window};

impl Call<'_> {
    /// The argument `win`. From here on, this call's errors go to its handler. Most calls on a window
    /// need not wait, so this is where they serve other ranks.
    #[inline]
    fn window(&self, handle: MPI_Win) -> Result<Rc<Window>> {
        let window = self.services().windows.get("win", handle)?;
        self.raise_errors_on(window.clone());
        self.progress.tick()?;
        Ok(window)
    }

    /// Checks the arguments that all four constructors have, and stores the new handle.
    fn new_window(
        &self,
        flavor: Flavor,
        (size, disp_unit): (MPI_Aint, i64),
        info: MPI_Info,
        comm: MPI_Comm,
        win: Out<MPI_Win>,
    ) -> Result<Rc<Window>> {
        let (comm, win) = (self.comm(comm)?, win.cell("win")?);
        comm.require_intra()?;
        let (info, size) = (self.info(info)?, size.size("size", MPI_ERR_SIZE)?);
        let why = format_args!("disp_unit is {disp_unit}; use one from 1 to {}", c_int::MAX);
        require((1..=c_int::MAX.wide()).contains(&disp_unit), MPI_ERR_DISP, why)?;
        if let Flavor::Create(base) = flavor {
            check_base(base, size)?;
        }
        let (handle, window) =
            self.create_window(&comm, flavor, (size, disp_unit as c_int), &info)?;
        win.set(handle);
        Ok(window)
    }
}

fn check_base(base: *mut c_void, size: usize) -> Result {
    let why = format_args!("base is {base:p} and size is {size}; pass the address of the memory");
    require(size == 0 || base.addr() >= FIRST_PAGE, MPI_ERR_BASE, why)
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
    let call = enter(&entry)?;
    call.new_window(Flavor::Create(base.raw()), (size, disp_unit.wide()), info, comm, win)
        .or_raise(&call)?;
    Ok(())
}

/// Makes a window over new memory, and stores its address where `baseptr` points. On one host this
/// is the fastest kind.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_allocate(
    size: MPI_Aint,
    disp_unit: Displacement,
    info: MPI_Info,
    comm: MPI_Comm,
    baseptr: Out<c_void>,
    win: Out<MPI_Win>,
) -> Outcome {
    let call = enter(&entry)?;
    let baseptr = call.comm(comm).and(baseptr.cast().cell("baseptr")).or_raise(&call)?;
    let window = call
        .new_window(Flavor::Allocate, (size, disp_unit.wide()), info, comm, win)
        .or_raise(&call)?;
    baseptr.set(window.base());
    Ok(())
}

/// Makes a window over new memory that every rank can load and store. They must be on one host.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_allocate_shared(
    size: MPI_Aint,
    disp_unit: Displacement,
    info: MPI_Info,
    comm: MPI_Comm,
    baseptr: Out<c_void>,
    win: Out<MPI_Win>,
) -> Outcome {
    let call = enter(&entry)?;
    let baseptr = call.comm(comm).and(baseptr.cast().cell("baseptr")).or_raise(&call)?;
    let window = call
        .new_window(Flavor::Shared, (size, disp_unit.wide()), info, comm, win)
        .or_raise(&call)?;
    baseptr.set(window.base());
    Ok(())
}

/// Makes a window with no memory yet. Its displacements are addresses.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_create_dynamic(
    info: MPI_Info,
    comm: MPI_Comm,
    win: Out<MPI_Win>,
) -> Outcome {
    let call = enter(&entry)?;
    call.new_window(Flavor::Dynamic, (0, 1), info, comm, win).or_raise(&call)?;
    Ok(())
}

/// Adds some of this rank's memory to a dynamic window.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_attach(
    win: MPI_Win,
    base: Out<c_void>,
    size: MPI_Aint,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let size = size.size("size", MPI_ERR_SIZE).or_raise(&call)?;
    check_base(base.raw(), size).or_raise(&call)?;
    window.attach(base.raw(), size).or_raise(&call)?;
    Ok(())
}

/// Takes attached memory out of a dynamic window.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_detach(win: MPI_Win, base: In<c_void>) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.detach(base.raw()).or_raise(&call)?;
    Ok(())
}

/// Where this process can load and store a rank's part of a window. If it cannot, `size` is 0.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_shared_query(
    win: MPI_Win,
    rank: c_int,
    size: Out<MPI_Aint>,
    disp_unit: Out<Displacement>,
    baseptr: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let (base, bytes, unit) = window.shared_part(rank).or_raise(&call)?;
    size.set("size", bytes as MPI_Aint).or_raise(&call)?;
    disp_unit.set_number("disp_unit", unit as i64).or_raise(&call)?;
    baseptr.cast().set("baseptr", base).or_raise(&call)?;
    Ok(())
}

/// Frees a window, once every rank of its group has called this.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_free(win: Out<MPI_Win>) -> Outcome {
    let call = enter(&entry)?;
    let win = win.cell("win").or_raise(&call)?;
    let window = call.window(win.get()).or_raise(&call)?;
    call.free_window(&window).or_raise(&call)?;
    win.set(MPI_WIN_NULL);
    Ok(())
}
