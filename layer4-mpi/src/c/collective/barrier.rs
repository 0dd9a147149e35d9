//! No rank leaves until all have arrived.

use crate::c::prelude::*;

/// Returns once every rank of `comm` has called it.
// ANCHOR: barrier
#[mpi_call]
pub unsafe extern "C" fn MPI_Barrier(comm: MPI_Comm) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    comm.barrier().or_raise(&call)?;
    Ok(())
}
// ANCHOR_END: barrier

/// Starts an `MPI_Barrier`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ibarrier(comm: MPI_Comm, request: Out<MPI_Request>) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    on.start(glass_coll::Call::Barrier, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Barrier` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Barrier_init(
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    on.prepare(glass_coll::Call::Barrier, info, request).or_raise(&call)?;
    Ok(())
}
