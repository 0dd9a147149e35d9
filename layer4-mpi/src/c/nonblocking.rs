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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let send = comm.start_send(comm.address(dest, tag).or_raise(&call)?, &data, Mode::Standard);
    request.set(call.new_request(comm, send).or_raise(&call)?);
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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let room = call.buffer(buf, count, datatype).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let receive = comm.start_receive(comm.pattern(source, tag).or_raise(&call)?, &room);
    request.set(call.new_request(comm, receive).or_raise(&call)?);
    Ok(())
}
