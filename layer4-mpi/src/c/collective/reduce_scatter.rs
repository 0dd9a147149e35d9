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
    let call = enter("MPI_Reduce_scatter")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.run(on.reduce_scatter(operands, recvcounts)?)?;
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
    let call = enter("MPI_Ireduce_scatter")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.start(on.reduce_scatter(operands, recvcounts)?, request)?;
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
    let call = enter("MPI_Reduce_scatter_init")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.prepare(on.reduce_scatter(operands, recvcounts)?, info, request)?;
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
    let call = enter("MPI_Reduce_scatter_block")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.run(on.reduce_scatter_block(operands, recvcount)?)?;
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
    let call = enter("MPI_Ireduce_scatter_block")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.start(on.reduce_scatter_block(operands, recvcount)?, request)?;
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
    let call = enter("MPI_Reduce_scatter_block_init")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.prepare(on.reduce_scatter_block(operands, recvcount)?, info, request)?;
    Ok(())
}
