//! No rank leaves until all have arrived.

use crate::c::prelude::*;

/// Returns once every rank of `comm` has called it.
// ANCHOR: barrier
#[mpi_call]
pub unsafe extern "C" fn MPI_Barrier(comm: MPI_Comm) -> Outcome {
    let call = enter("MPI_Barrier")?;
    call.comm(comm)?.barrier()?;
    Ok(())
}
// ANCHOR_END: barrier

/// Starts an `MPI_Barrier`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ibarrier(comm: MPI_Comm, request: Out<MPI_Request>) -> Outcome {
    let call = enter("MPI_Ibarrier")?;
    call.collective(comm)?.start(glass_coll::Call::Barrier, request)?;
    Ok(())
}

/// Prepares an `MPI_Barrier` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Barrier_init(
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Barrier_init")?;
    call.collective(comm)?.prepare(glass_coll::Call::Barrier, info, request)?;
    Ok(())
}
