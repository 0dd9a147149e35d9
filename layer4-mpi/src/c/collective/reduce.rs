//! The ranks' vectors are combined into one.

use crate::c::prelude::*;
use crate::objects::collective::Operands;

/// Combines the ranks' vectors with `op`, element by element, at the root.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    root: c_int,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter("MPI_Reduce")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.run(on.reduce(operands, count, root)?)?;
    Ok(())
}

/// Starts an `MPI_Reduce`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Ireduce(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    root: c_int,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Ireduce")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.start(on.reduce(operands, count, root)?, request)?;
    Ok(())
}

/// Prepares an `MPI_Reduce` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce_init(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    root: c_int,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Reduce_init")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.prepare(on.reduce(operands, count, root)?, info, request)?;
    Ok(())
}

/// Combines the ranks' vectors with `op`, and gives every rank the same result.
#[mpi_call]
pub unsafe extern "C" fn MPI_Allreduce(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
) -> Outcome {
    let call = enter("MPI_Allreduce")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.run(on.allreduce(operands, count)?)?;
    Ok(())
}

/// Starts an `MPI_Allreduce`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iallreduce(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Iallreduce")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.start(on.allreduce(operands, count)?, request)?;
    Ok(())
}

/// Prepares an `MPI_Allreduce` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Allreduce_init(
    sendbuf: In<c_void>,
    recvbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
    comm: MPI_Comm,
    info: MPI_Info,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter("MPI_Allreduce_init")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.prepare(on.allreduce(operands, count)?, info, request)?;
    Ok(())
}
