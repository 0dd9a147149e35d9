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
    let call = enter("MPI_Neighbor_allgather")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    on.run(on.neighbor_allgather(send, recv)?)?;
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
    let call = enter("MPI_Ineighbor_allgather")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    on.start(on.neighbor_allgather(send, recv)?, request)?;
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
    let call = enter("MPI_Neighbor_allgather_init")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    on.prepare(on.neighbor_allgather(send, recv)?, info, request)?;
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
    let call = enter("MPI_Neighbor_allgatherv")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    on.run(on.neighbor_allgatherv(send, recv)?)?;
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
    let call = enter("MPI_Ineighbor_allgatherv")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    on.start(on.neighbor_allgatherv(send, recv)?, request)?;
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
    let call = enter("MPI_Neighbor_allgatherv_init")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, displs, recvtype);
    on.prepare(on.neighbor_allgatherv(send, recv)?, info, request)?;
    Ok(())
}
