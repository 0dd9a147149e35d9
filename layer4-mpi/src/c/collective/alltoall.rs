//! Every rank has a different block for every rank.

use crate::c::prelude::*;
use crate::objects::collective::{Block, Blocks};

/// Sends block j of rank i to block i of rank j.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alltoall(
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
    let checked = on.alltoall(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Alltoall`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ialltoall(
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
    let checked = on.alltoall(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Alltoall` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alltoall_init(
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
    let checked = on.alltoall(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// An `MPI_Alltoall` in which each block has its own length and place.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alltoallv(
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
    let checked = on.alltoallv(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Alltoallv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ialltoallv(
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
    let checked = on.alltoallv(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Alltoallv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alltoallv_init(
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
    let checked = on.alltoallv(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// An `MPI_Alltoallv` in which each block has its own datatype, and places are in bytes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alltoallw(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<Displacement>,
    sendtypes: In<MPI_Datatype>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<Displacement>,
    recvtypes: In<MPI_Datatype>,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    let checked = on.alltoallw(send, recv).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Alltoallw`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ialltoallw(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<Displacement>,
    sendtypes: In<MPI_Datatype>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<Displacement>,
    recvtypes: In<MPI_Datatype>,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    let checked = on.alltoallw(send, recv).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Alltoallw` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Alltoallw_init(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    sdispls: In<Displacement>,
    sendtypes: In<MPI_Datatype>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    rdispls: In<Displacement>,
    recvtypes: In<MPI_Datatype>,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    let checked = on.alltoallw(send, recv).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
