//! Asking about a communicator.

use crate::c::prelude::*;

/// This process's rank in the communicator.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_rank(comm: MPI_Comm, rank: Out<c_int>) -> Outcome {
    let call = enter("MPI_Comm_rank")?;
    rank.set("rank", call.comm(comm)?.rank as c_int)?;
    Ok(())
}

/// How many processes the communicator has; for an intercommunicator, on this side.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_size(comm: MPI_Comm, size: Out<c_int>) -> Outcome {
    let call = enter("MPI_Comm_size")?;
    size.set("size", call.comm(comm)?.group.size() as c_int)?;
    Ok(())
}
