//! Every rank's block goes to every rank.

use crate::c::prelude::*;
use crate::objects::collective::{Block, Blocks};

/// Gives every rank a block from each rank, in rank order.
#[mpi_call]
pub unsafe extern "C" fn MPI_Allgather(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.allgather(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Allgather`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iallgather(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.allgather(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Allgather` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Allgather_init(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.allgather(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// Gives every rank a block from each rank, each with its own length and place.
#[mpi_call]
pub unsafe extern "C" fn MPI_Allgatherv(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    displs: In<Displacement>,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    let checked = on.allgatherv(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Allgatherv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iallgatherv(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    displs: In<Displacement>,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    let checked = on.allgatherv(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Allgatherv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Allgatherv_init(
    sendbuf: In<c_void>,
    sendcount: Count,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    displs: In<Displacement>,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    let checked = on.allgatherv(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
