//! Synchronous and ready sends. The buffered ones are in `buffered.rs`.

use glass_pml::Mode;

use crate::c::prelude::*;

/// Sends a message, and returns only when a receive has matched it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ssend(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter("MPI_Ssend")?;
    let comm = call.comm(comm)?;
    comm.send(comm.address(dest, tag)?, &call.buffer(buf, count, datatype)?, Mode::Synchronous)?;
    Ok(())
}

/// Starts an `MPI_Ssend`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Issend(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Issend")?;
    let comm = call.comm(comm)?;
    let (data, request) = (call.buffer(buf, count, datatype)?, request.cell("request")?);
    let send = comm.start_send(comm.address(dest, tag)?, &data, Mode::Synchronous);
    request.set(call.new_request(comm, send)?);
    Ok(())
}

/// `MPI_Send`, with a promise that the receive has been posted. The library makes no use of it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Rsend(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter("MPI_Rsend")?;
    let comm = call.comm(comm)?;
    comm.send(comm.address(dest, tag)?, &call.buffer(buf, count, datatype)?, Mode::Standard)?;
    Ok(())
}

/// Starts an `MPI_Rsend`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Irsend(
    buf: In<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    tag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Irsend")?;
    let comm = call.comm(comm)?;
    let (data, request) = (call.buffer(buf, count, datatype)?, request.cell("request")?);
    let send = comm.start_send(comm.address(dest, tag)?, &data, Mode::Standard);
    request.set(call.new_request(comm, send)?);
    Ok(())
}
