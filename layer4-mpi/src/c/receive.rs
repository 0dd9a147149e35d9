//! The blocking receive.

use crate::c::prelude::*;

/// Waits for a message, and stores it in `buf`.
// ANCHOR: recv
#[mpi_call]
pub unsafe extern "C" fn MPI_Recv(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Recv")?;
    let comm = call.comm(comm)?;
    let room = call.buffer(buf, count, datatype)?;
    let pattern = comm.pattern(source, tag)?;
    let status = status.unless_ignored()?;
    comm.receive(pattern, &room)?.report(status)?;
    Ok(())
}
// ANCHOR_END: recv
