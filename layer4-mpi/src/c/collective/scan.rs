//! Each rank gets the combination of the ranks up to it.

use crate::c::prelude::*;
use crate::objects::collective::Operands;

/// Gives rank i the combination of the vectors of ranks 0 to i.
#[mpi_call]
pub unsafe extern "C" fn MPI_Scan(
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
    let checked = on.scan(operands, count).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Scan`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iscan(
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
    let checked = on.scan(operands, count).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Scan` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Scan_init(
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
    let checked = on.scan(operands, count).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}

/// Gives rank i the combination of the vectors of ranks 0 to i - 1. Rank 0 gets nothing.
#[mpi_call]
pub unsafe extern "C" fn MPI_Exscan(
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
    let checked = on.exscan(operands, count).or_raise(&call)?;
    on.run(checked).or_raise(&call)?;
    Ok(())
}

/// Starts an `MPI_Exscan`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Iexscan(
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
    let checked = on.exscan(operands, count).or_raise(&call)?;
    on.start(checked, request).or_raise(&call)?;
    Ok(())
}

/// Prepares an `MPI_Exscan` for `MPI_Start`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Exscan_init(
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
    let checked = on.exscan(operands, count).or_raise(&call)?;
    on.prepare(checked, info, request).or_raise(&call)?;
    Ok(())
}
