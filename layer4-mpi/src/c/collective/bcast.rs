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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let checked = on.bcast(buffer, count, datatype, root).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let checked = on.bcast(buffer, count, datatype, root).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let checked = on.bcast(buffer, count, datatype, root).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
