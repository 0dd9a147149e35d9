//! A broadcast: one rank's data goes to all.

use crate::c::prelude::*;

/// Copies the root's `buffer` into every other rank's.
// ANCHOR: bcast
#[mpi_call]
pub unsafe extern "C" fn MPI_Bcast(
    buffer: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter("MPI_Bcast")?;
    let on = call.collective(comm)?;
    on.run(on.bcast(buffer, count, datatype, root)?)?;
    Ok(())
}
// ANCHOR_END: bcast

/// Starts an `MPI_Bcast`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ibcast(
    buffer: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Ibcast")?;
    let on = call.collective(comm)?;
    on.start(on.bcast(buffer, count, datatype, root)?, request)?;
    Ok(())
}

/// Prepares an `MPI_Bcast` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Bcast_init(
    buffer: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Bcast_init")?;
    let on = call.collective(comm)?;
    on.prepare(on.bcast(buffer, count, datatype, root)?, info, request)?;
    Ok(())
}
