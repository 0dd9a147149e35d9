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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce(operands, count, root).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce(operands, count, root).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.reduce(operands, count, root).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.allreduce(operands, count).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.allreduce(operands, count).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let on = call.collective(comm).or_raise(&call)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    let checked = on.allreduce(operands, count).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
