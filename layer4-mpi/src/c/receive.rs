//! Receiving and probing.

use glass_pml::Mode;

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
    let (room, request) = (call.buffer(buf, count, datatype)?, request.cell("request")?);
    let receive = comm.start_receive(comm.pattern(source, tag)?, &room);
    request.set(call.new_request(comm, receive)?);
    Ok(())
}

/// Waits for a message, and describes it without receiving it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Probe(
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Probe")?;
    let comm = call.comm(comm)?;
    let (pattern, status) = (comm.pattern(source, tag)?, status.unless_ignored()?);
    Completion::from(call.progress.wait_until(|| comm.probe(pattern))?).report(status)?;
    Ok(())
}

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
    let receive = comm.start_receive(pattern, &room);
    comm.send(address, &data, Mode::Standard)?;
    receive.wait(&call.progress)?.report(status)?;
    Ok(())
}
