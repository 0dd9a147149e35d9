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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    comm.send(address, &data, Mode::Synchronous).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let send = comm.start_send(comm.address(dest, tag).or_raise(&call)?, &data, Mode::Synchronous);
    request.set(call.new_request(comm, send).or_raise(&call)?);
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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let address = comm.address(dest, tag).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    comm.send(address, &data, Mode::Standard).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.buffer(buf, count, datatype).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let send = comm.start_send(comm.address(dest, tag).or_raise(&call)?, &data, Mode::Standard);
    request.set(call.new_request(comm, send).or_raise(&call)?);
    Ok(())
}
