//! Sending and receiving in one call.

use crate::c::prelude::*;
use crate::objects::buffered::copy_of;

/// Sends one message and receives another, in whichever order they can move.
#[mpi_call]
pub unsafe extern "C" fn MPI_Sendrecv(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    dest: c_int,
    sendtag: c_int,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    source: c_int,
    recvtag: c_int,
    comm: MPI_Comm,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.send_buffer(sendbuf, sendcount, sendtype).or_raise(&call)?;
    let room = call.receive_buffer(recvbuf, recvcount, recvtype).or_raise(&call)?;
    let address = comm.address(dest, sendtag).or_raise(&call)?;
    let pattern = comm.pattern(source, recvtag).or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    let received = comm.exchange(address, &data, pattern, &room).or_raise(&call)?;
    received.report(status).or_raise(&call)?;
    Ok(())
}

/// `MPI_Sendrecv`, in which the message received replaces the one sent.
#[mpi_call]
pub unsafe extern "C" fn MPI_Sendrecv_replace(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    sendtag: c_int,
    source: c_int,
    recvtag: c_int,
    comm: MPI_Comm,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let room = call.buffer(buf, count, datatype).or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    let address = comm.address(dest, sendtag).or_raise(&call)?;
    let pattern = comm.pattern(source, recvtag).or_raise(&call)?;
    let copy = copy_of(&room).or_raise(&call)?;
    let received = comm.exchange(address, &copy, pattern, &room).or_raise(&call)?;
    received.report(status).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Sendrecv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Isendrecv(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    dest: c_int,
    sendtag: c_int,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    source: c_int,
    recvtag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let data = call.send_buffer(sendbuf, sendcount, sendtype).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let room = call.receive_buffer(recvbuf, recvcount, recvtype).or_raise(&call)?;
    let address = comm.address(dest, sendtag).or_raise(&call)?;
    let pattern = comm.pattern(source, recvtag).or_raise(&call)?;
    let exchange = comm.start_exchange(address, &data, pattern, &room);
    request.set(call.new_request(comm, exchange).or_raise(&call)?);
    Ok(())
}

/// Starts an `MPI_Sendrecv_replace`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Isendrecv_replace(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    dest: c_int,
    sendtag: c_int,
    source: c_int,
    recvtag: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let room = call.buffer(buf, count, datatype).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let address = comm.address(dest, sendtag).or_raise(&call)?;
    let pattern = comm.pattern(source, recvtag).or_raise(&call)?;
    let exchange = comm.start_exchange(address, &copy_of(&room).or_raise(&call)?, pattern, &room);
    request.set(call.new_request(comm, exchange).or_raise(&call)?);
    Ok(())
}
