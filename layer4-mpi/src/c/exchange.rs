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
    let call = enter("MPI_Sendrecv")?;
    let comm = call.comm(comm)?;
    let data = call.send_buffer(sendbuf, sendcount, sendtype)?;
    let room = call.receive_buffer(recvbuf, recvcount, recvtype)?;
    let (address, pattern) = (comm.address(dest, sendtag)?, comm.pattern(source, recvtag)?);
    let status = status.unless_ignored()?;
    comm.exchange(address, &data, pattern, &room)?.report(status)?;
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
    let call = enter("MPI_Sendrecv_replace")?;
    let comm = call.comm(comm)?;
    let (room, status) = (call.buffer(buf, count, datatype)?, status.unless_ignored()?);
    let (address, pattern) = (comm.address(dest, sendtag)?, comm.pattern(source, recvtag)?);
    comm.exchange(address, &copy_of(&room)?, pattern, &room)?.report(status)?;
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
    let call = enter("MPI_Isendrecv")?;
    let comm = call.comm(comm)?;
    let (data, request) =
        (call.send_buffer(sendbuf, sendcount, sendtype)?, request.cell("request")?);
    let room = call.receive_buffer(recvbuf, recvcount, recvtype)?;
    let (address, pattern) = (comm.address(dest, sendtag)?, comm.pattern(source, recvtag)?);
    let exchange = comm.start_exchange(address, &data, pattern, &room);
    request.set(call.new_request(comm, exchange)?);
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
    let call = enter("MPI_Isendrecv_replace")?;
    let comm = call.comm(comm)?;
    let (room, request) = (call.buffer(buf, count, datatype)?, request.cell("request")?);
    let (address, pattern) = (comm.address(dest, sendtag)?, comm.pattern(source, recvtag)?);
    let exchange = comm.start_exchange(address, &copy_of(&room)?, pattern, &room);
    request.set(call.new_request(comm, exchange)?);
    Ok(())
}
