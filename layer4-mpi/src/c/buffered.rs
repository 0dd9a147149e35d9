//! Buffered sends, and the buffers that they draw on.

use crate::c::prelude::*;
use crate::objects::buffered::Attachment;
use crate::objects::request::Activity;

/// Copies a message and returns at once. The copy counts against the attached buffer.
#[mpi_call]
pub unsafe extern "C" fn MPI_Bsend(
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
    call.buffered_sends.send(&comm, address, &data).or_raise(&call)?;
    Ok(())
}

/// `MPI_Bsend`, with a request that is already complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ibsend(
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
    let address = comm.address(dest, tag).or_raise(&call)?;
    call.buffered_sends.send(&comm, address, &data).or_raise(&call)?;
    request.set(call.new_request(comm, Activity::Done).or_raise(&call)?);
    Ok(())
}

/// Gives the process a buffer, or `MPI_BUFFER_AUTOMATIC` for one with no limit.
#[mpi_call]
pub unsafe extern "C" fn MPI_Buffer_attach(buffer: Out<c_void>, size: Count) -> Outcome {
    let call = enter(&entry)?;
    call.buffered_sends.process_buffer.attach(buffer.raw(), size.wide()).or_raise(&call)?;
    Ok(())
}

/// Waits for the process's buffer to empty, and takes it away.
#[mpi_call]
pub unsafe extern "C" fn MPI_Buffer_detach(buffer_addr: Out<c_void>, size: Out<Count>) -> Outcome {
    let call = enter(&entry)?;
    detach(&call, &call.buffered_sends.process_buffer, buffer_addr, size).or_raise(&call)?;
    Ok(())
}

/// Waits for the process's buffer to empty.
#[mpi_call]
pub unsafe extern "C" fn MPI_Buffer_flush() -> Outcome {
    let call = enter(&entry)?;
    call.buffered_sends.process_buffer.flush().wait(&call.progress).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Buffer_flush`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Buffer_iflush(request: Out<MPI_Request>) -> Outcome {
    let call = enter(&entry)?;
    let flush = call.buffered_sends.process_buffer.flush();
    let request = request.cell("request").or_raise(&call)?;
    request.set(call.new_unowned_request(flush).or_raise(&call)?);
    Ok(())
}

/// Gives a communicator a buffer of its own, which it uses in place of the process's.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_attach_buffer(
    comm: MPI_Comm,
    buffer: Out<c_void>,
    size: Count,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    comm.buffer.attach(buffer.raw(), size.wide()).or_raise(&call)?;
    Ok(())
}

/// Waits for a communicator's buffer to empty, and takes it away.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_detach_buffer(
    comm: MPI_Comm,
    buffer_addr: Out<c_void>,
    size: Out<Count>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    detach(&call, &comm.buffer, buffer_addr, size).or_raise(&call)?;
    Ok(())
}

/// Waits for a communicator's buffer to empty.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_flush_buffer(comm: MPI_Comm) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    comm.buffer.flush().wait(&call.progress).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Comm_flush_buffer`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_iflush_buffer(
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let comm = call.comm(comm).or_raise(&call)?;
    let flush = comm.buffer.flush();
    let request = request.cell("request").or_raise(&call)?;
    request.set(call.new_request(comm, flush).or_raise(&call)?);
    Ok(())
}

/// `MPI_Buffer_detach`, for any kind of object. A size too large for `size` is `MPI_UNDEFINED`.
pub(super) fn detach<Size: Integer + From<c_int>>(
    call: &Call,
    attachment: &Attachment,
    buffer_addr: Out<c_void>,
    size: Out<Size>,
) -> Result {
    let (buffer_addr, size) = (buffer_addr.cast().cell("buffer_addr")?, size.cell("size")?);
    let (address, len) = attachment.detach(&call.progress)?;
    buffer_addr.set(address);
    size.set(Size::try_from(len as i64).unwrap_or(MPI_UNDEFINED.into()));
    Ok(())
}
