//! Looking at a message before receiving it.

use crate::c::prelude::*;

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

/// `MPI_Probe`, if that takes no waiting.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iprobe(
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    flag: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Iprobe")?;
    let comm = call.comm(comm)?;
    let (pattern, status) = (comm.pattern(source, tag)?, status.unless_ignored()?);
    let found = call.progress.test(|| comm.probe(pattern))?;
    flag.set("flag", found.is_some().into())?;
    if let Some(found) = found {
        Completion::from(found).report(status)?;
    }
    Ok(())
}

/// `MPI_Probe`, and the message is set aside for `MPI_Mrecv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Mprobe(
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    message: Out<MPI_Message>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Mprobe")?;
    let comm = call.comm(comm)?;
    let pattern = comm.pattern(source, tag)?;
    let (message, status) = (message.cell("message")?, status.unless_ignored()?);
    let (handle, found) = call.progress.wait_until(|| call.set_aside(&comm, pattern))??;
    message.set(handle);
    Completion::from(found).report(status)?;
    Ok(())
}

/// `MPI_Mprobe`, if that takes no waiting.
#[mpi_call]
pub unsafe extern "C" fn MPI_Improbe(
    source: c_int,
    tag: c_int,
    comm: MPI_Comm,
    flag: Out<c_int>,
    message: Out<MPI_Message>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Improbe")?;
    let comm = call.comm(comm)?;
    let (pattern, flag) = (comm.pattern(source, tag)?, flag.cell("flag")?);
    let (message, status) = (message.cell("message")?, status.unless_ignored()?);
    let found = call.progress.test(|| call.set_aside(&comm, pattern))?.transpose()?;
    flag.set(found.is_some().into());
    message.set(found.map_or(MPI_MESSAGE_NULL, |(handle, _)| handle));
    if let Some((_, found)) = found {
        Completion::from(found).report(status)?;
    }
    Ok(())
}

/// Receives a message that a matched probe set aside.
#[mpi_call]
pub unsafe extern "C" fn MPI_Mrecv(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    message: Out<MPI_Message>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Mrecv")?;
    let handle = message.cell("message")?;
    let message = call.message(handle.get())?;
    let (room, status) = (call.buffer(buf, count, datatype)?, status.unless_ignored()?);
    call.wait(&call.receive_message(handle, message, &room)?.into(), status)?;
    Ok(call.progress.tick()?)
}

/// Starts an `MPI_Mrecv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Imrecv(
    buf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    message: Out<MPI_Message>,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Imrecv")?;
    let handle = message.cell("message")?;
    let message = call.message(handle.get())?;
    let room = call.buffer(buf, count, datatype)?;
    request.cell("request")?.set(call.receive_message(handle, message, &room)?);
    Ok(())
}
