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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let room = call.buffer(buf, count, datatype).or_raise(&call)?;
    let pattern = comm.pattern(source, tag).or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    let received = comm.receive(pattern, &room).or_raise(&call)?;
    received.report(status).or_raise(&call)?;
    Ok(())
}
// ANCHOR_END: recv
