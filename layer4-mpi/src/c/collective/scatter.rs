//! The root deals a block to every rank.

use crate::c::prelude::*;
use crate::objects::collective::{Block, Blocks};

/// Deals the root's blocks out, one to each rank.
#[mpi_call]
pub unsafe extern "C" fn MPI_Scatter(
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
    let checked = on.scatter(send, recv, root).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Scatter`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iscatter(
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
    let checked = on.scatter(send, recv, root).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Scatter` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Scatter_init(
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
    let checked = on.scatter(send, recv, root).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// Deals the root's blocks out, each with its own length and place.
#[mpi_call]
pub unsafe extern "C" fn MPI_Scatterv(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    displs: In<Displacement>,
    sendtype: MPI_Datatype,
    recvbuf: Out<c_void>,
    recvcount: Count,
    recvtype: MPI_Datatype,
    root: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let send = Blocks::send(sendbuf, sendcounts, displs, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.scatterv(send, recv, root).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Scatterv`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iscatterv(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    displs: In<Displacement>,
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
    let send = Blocks::send(sendbuf, sendcounts, displs, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.scatterv(send, recv, root).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Scatterv` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Scatterv_init(
    sendbuf: In<c_void>,
    sendcounts: In<Count>,
    displs: In<Displacement>,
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
    let send = Blocks::send(sendbuf, sendcounts, displs, sendtype);
    let recv = Block::recv(recvbuf, recvcount, recvtype);
    let checked = on.scatterv(send, recv, root).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
