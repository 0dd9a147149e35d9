//! Making and freeing communicators.

use std::cell::Cell;

use crate::c::prelude::*;

/// Makes a communicator with the same processes, topology and error handler, and with the
/// attributes that ask to be copied.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_dup(comm: MPI_Comm, newcomm: Out<MPI_Comm>) -> Outcome {
    let call = enter("MPI_Comm_dup")?;
    let comm = call.comm(comm)?;
    cleared(newcomm)?.set(call.duplicate(&comm)?.handle.get());
    Ok(())
}

/// Makes a communicator for each `color`, whose ranks are in the order of `key`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_split(
    comm: MPI_Comm,
    color: c_int,
    key: c_int,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter("MPI_Comm_split")?;
    let (comm, newcomm) = (call.comm(comm)?, cleared(newcomm)?);
    let why = format_args!("color is {color}; use one from 0 up, or MPI_UNDEFINED");
    require(color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG, why)?;
    newcomm.set(call.new_comm(comm.split(color.try_into().ok(), key)?)?);
    Ok(())
}

/// Makes a communicator for a subset of `comm`'s group. Every rank of `comm` calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_create(
    comm: MPI_Comm,
    group: MPI_Group,
    newcomm: Out<MPI_Comm>,
) -> Outcome {
    let call = enter("MPI_Comm_create")?;
    let (comm, newcomm) = (call.comm(comm)?, cleared(newcomm)?);
    newcomm.set(call.new_comm(comm.create(call.groups.get("group", group)?)?)?);
    Ok(())
}

/// Frees a communicator. Operations that have started on it still finish.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_free(comm: Out<MPI_Comm>) -> Outcome {
    let call = enter("MPI_Comm_free")?;
    let handle = comm.cell("comm")?;
    call.free_comm(&*call.comm(handle.get())?)?;
    handle.set(MPI_COMM_NULL);
    Ok(())
}

/// The place for a constructor's result. If the call fails, it holds `MPI_COMM_NULL`.
pub(super) fn cleared<'call>(newcomm: Out<MPI_Comm>) -> Result<&'call Cell<MPI_Comm>> {
    newcomm.cell("the new communicator's address").inspect(|cell| cell.set(MPI_COMM_NULL))
}
