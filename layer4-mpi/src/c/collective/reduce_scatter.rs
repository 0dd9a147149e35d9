//! The ranks' vectors are combined, and each rank gets a share of the result.

use crate::c::prelude::*;
use crate::objects::collective::Operands;

/// Combines the ranks' vectors, and gives rank i the next `recvcounts[i]` elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce_scatter(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce_scatter(operands, recvcounts).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Reduce_scatter`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ireduce_scatter(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce_scatter(operands, recvcounts).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Reduce_scatter` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce_scatter_init(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    recvcounts: In<Count>,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce_scatter(operands, recvcounts).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// Combines the ranks' vectors, and gives each rank the next `recvcount` elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce_scatter_block(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    recvcount: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce_scatter_block(operands, recvcount).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Reduce_scatter_block`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ireduce_scatter_block(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    recvcount: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce_scatter_block(operands, recvcount).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Reduce_scatter_block` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce_scatter_block_init(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    recvcount: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce_scatter_block(operands, recvcount).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
