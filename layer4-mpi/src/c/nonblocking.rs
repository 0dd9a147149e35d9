//! Sends and receives that return at once, with a request to wait for.

use glass_pml::Mode;

use crate::c::prelude::*;

/// Starts a send. `buf` must stay unchanged until the request completes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Isend(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Isend")?;
    let comm = call.comm(comm)?;
    let data = call.buffer(buf, count, datatype)?;
    let request = request.cell("request")?;
    let send = comm.start_send(comm.address(dest, tag)?, &data, Mode::Standard);
    request.set(call.new_request(comm, send)?);
    Ok(())
}

/// Starts a receive. `buf` belongs to the library until the request completes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Irecv(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Irecv")?;
    let comm = call.comm(comm)?;
    let room = call.buffer(buf, count, datatype)?;
    let request = request.cell("request")?;
    let receive = comm.start_receive(comm.pattern(source, tag)?, &room);
    request.set(call.new_request(comm, receive)?);
    Ok(())
}
