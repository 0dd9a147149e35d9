//! Every rank's block goes to the root.

use crate::c::prelude::*;
use crate::objects::collective::{Block, Blocks};

/// Collects a block from each rank at the root, in rank order.
#[mpi_call]
pub unsafe extern "C" fn MPI_Gather(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.gather(send, recv, root).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Gather`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Igather(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.gather(send, recv, root).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Gather` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Gather_init(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.gather(send, recv, root).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// Collects a block from each rank at the root, each with its own length and place.
#[mpi_call]
pub unsafe extern "C" fn MPI_Gatherv(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    displs: In<Displacement>,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    let checked = on.gatherv(send, recv, root).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Gatherv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Igatherv(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    displs: In<Displacement>,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    let checked = on.gatherv(send, recv, root).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Gatherv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Gatherv_init(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    displs: In<Displacement>,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    let checked = on.gatherv(send, recv, root).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
