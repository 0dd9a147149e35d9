//! A different block goes to each of a rank's neighbours in the topology.

use crate::c::prelude::*;
use crate::objects::collective::{Block, Blocks};

/// Sends each neighbour its own block, and receives a block from each.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_alltoall(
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
    let checked = on.neighbor_alltoall(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Neighbor_alltoall`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ineighbor_alltoall(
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
    let checked = on.neighbor_alltoall(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Neighbor_alltoall` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_alltoall_init(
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
    let checked = on.neighbor_alltoall(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// An `MPI_Neighbor_alltoall` in which each block has its own length and place.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_alltoallv(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<Displacement>,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<Displacement>,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtype);
    let checked = on.neighbor_alltoallv(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Neighbor_alltoallv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ineighbor_alltoallv(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<Displacement>,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<Displacement>,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtype);
    let checked = on.neighbor_alltoallv(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Neighbor_alltoallv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_alltoallv_init(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<Displacement>,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<Displacement>,
    recvtype: MPI_Datatype,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtype);
    let checked = on.neighbor_alltoallv(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// An `MPI_Neighbor_alltoallv` in which each block has its own datatype, and places are in bytes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_alltoallw(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<MPI_Aint>,
    sendtypes: In<MPI_Datatype>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<MPI_Aint>,
    recvtypes: In<MPI_Datatype>,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    let checked = on.neighbor_alltoallw(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Neighbor_alltoallw`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ineighbor_alltoallw(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<MPI_Aint>,
    sendtypes: In<MPI_Datatype>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<MPI_Aint>,
    recvtypes: In<MPI_Datatype>,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    let checked = on.neighbor_alltoallw(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Neighbor_alltoallw` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Neighbor_alltoallw_init(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<MPI_Aint>,
    sendtypes: In<MPI_Datatype>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<MPI_Aint>,
    recvtypes: In<MPI_Datatype>,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    let checked = on.neighbor_alltoallw(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
