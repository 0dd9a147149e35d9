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
    let call = enter("MPI_Scan")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.run(on.scan(operands, count)?)?;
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
    let call = enter("MPI_Iscan")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.start(on.scan(operands, count)?, request)?;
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
    let call = enter("MPI_Scan_init")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.prepare(on.scan(operands, count)?, info, request)?;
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
    let call = enter("MPI_Exscan")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.run(on.exscan(operands, count)?)?;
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
    let call = enter("MPI_Iexscan")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.start(on.exscan(operands, count)?, request)?;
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
    let call = enter("MPI_Exscan_init")?;
    let on = call.collective(comm)?;
    let operands = Operands { sendbuf, recvbuf, datatype, op };
    on.prepare(on.exscan(operands, count)?, info, request)?;
    Ok(())
}
