//! One block goes to all of a rank's neighbours in the topology.

use crate::c::prelude::*;
use crate::objects::collective::{Block, Blocks};

/// Sends one block to every neighbour, and receives a block from each.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_allgather(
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
    let checked = on.neighbor_allgather(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Neighbor_allgather`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ineighbor_allgather(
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
    let checked = on.neighbor_allgather(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Neighbor_allgather` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_allgather_init(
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
    let checked = on.neighbor_allgather(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// An `MPI_Neighbor_allgather` in which each block received has its own length and place.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_allgatherv(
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
    let checked = on.neighbor_allgatherv(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Neighbor_allgatherv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ineighbor_allgatherv(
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
    let checked = on.neighbor_allgatherv(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Neighbor_allgatherv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_allgatherv_init(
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
    let checked = on.neighbor_allgatherv(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
