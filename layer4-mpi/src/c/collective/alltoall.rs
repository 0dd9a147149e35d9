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
    let call = enter("MPI_Alltoall")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    on.run(on.alltoall(send, recv)?)?;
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
    let call = enter("MPI_Ialltoall")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    on.start(on.alltoall(send, recv)?, request)?;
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
    let call = enter("MPI_Alltoall_init")?;
    let on = call.collective(comm)?;
    let send = Block::send(sendbuf, sendcount, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    on.prepare(on.alltoall(send, recv)?, info, request)?;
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
    let call = enter("MPI_Alltoallv")?;
    let on = call.collective(comm)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtype);
    on.run(on.alltoallv(send, recv)?)?;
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
    let call = enter("MPI_Ialltoallv")?;
    let on = call.collective(comm)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtype);
    on.start(on.alltoallv(send, recv)?, request)?;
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
    let call = enter("MPI_Alltoallv_init")?;
    let on = call.collective(comm)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtype);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtype);
    on.prepare(on.alltoallv(send, recv)?, info, request)?;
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
    let call = enter("MPI_Alltoallw")?;
    let on = call.collective(comm)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    on.run(on.alltoallw(send, recv)?)?;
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
    let call = enter("MPI_Ialltoallw")?;
    let on = call.collective(comm)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    on.start(on.alltoallw(send, recv)?, request)?;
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
    let call = enter("MPI_Alltoallw_init")?;
    let on = call.collective(comm)?;
    let send = Blocks::send(sendbuf, sendcounts, sdispls, sendtypes);
    let recv = Blocks::recv(recvbuf, recvcounts, rdispls, recvtypes);
    on.prepare(on.alltoallw(send, recv)?, info, request)?;
    Ok(())
}
