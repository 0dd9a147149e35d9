//! Memory from the library. Every transport is as fast with any other memory.

use std::collections::BTreeSet;
use std::ptr;

use crate::base::mutex::Mutex;
use crate::c::prelude::*;
use crate::services::window;

/// What has been allocated and not freed, so that a wrong address is an error and not a crash.
static ALLOCATED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// Allocates memory, and stores its address where `baseptr` points.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alloc_mem(
    size: MPI_Aint,
    info: MPI_Info,
    baseptr: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    let size = size.size("size", MPI_ERR_ARG).or_raise(&call)?;
    let baseptr = baseptr.cast().cell("baseptr").or_raise(&call)?;
    let info = call.info(info).or_raise(&call)?;
    let alignment = window::alignment(&info);
    let mut memory = ptr::null_mut();
    // SAFETY: `memory` is ours to write, and the alignment is a power of two above a pointer's size.
    let is_allocated = unsafe { libc::posix_memalign(&mut memory, alignment, size.max(1)) } == 0;
    require(is_allocated, MPI_ERR_NO_MEM, format_args!("size is {size}, and there is not so much"))
        .or_raise(&call)?;
    ALLOCATED.lock().insert(memory.addr());
    baseptr.set(memory);
    Ok(())
}

/// Frees memory that came from `MPI_Alloc_mem`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Free_mem(base: Out<c_void>) -> Outcome {
    let call = enter(&entry)?;
    let base = base.raw();
    let is_ours = base.is_null() || ALLOCATED.lock().remove(&base.addr());
    let why = format_args!("base is {base:p}; pass an address from MPI_Alloc_mem, and only once");
    require(is_ours, MPI_ERR_BASE, why).or_raise(&call)?;
    // SAFETY: it is null, or `posix_memalign` gave it and it has not been freed.
    unsafe { libc::free(base) };
    Ok(())
}
