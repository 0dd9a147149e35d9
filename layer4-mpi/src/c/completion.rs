//! Waiting for requests, and testing them.

use crate::c::prelude::*;

/// Waits for a request to complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Wait(request: Out<MPI_Request>, status: Out<MPI_Status>) -> Outcome {
    let call = enter("MPI_Wait")?;
    call.wait(request.cell("request")?, status.unless_ignored()?)?;
    Ok(())
}

/// Completes a request if that takes no waiting.
#[mpi_call]
pub unsafe extern "C" fn MPI_Test(
    request: Out<MPI_Request>,
    flag: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Test")?;
    let (request, status) = (request.cell("request")?, status.unless_ignored()?);
    let is_settled = call.progress.test(|| call.is_settled(request.get()).then_some(()))?.is_some();
    flag.set("flag", is_settled.into())?;
    if is_settled {
        call.wait(request, status)?;
    }
    Ok(())
}

/// Waits for all of the requests to complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Waitall(
    count: c_int,
    array_of_requests: Out<MPI_Request>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter("MPI_Waitall")?;
    let count = count.size("count", MPI_ERR_COUNT)?;
    let wanted = if array_of_statuses.is(MPI_STATUSES_IGNORE) { 0 } else { count };
    let requests = array_of_requests.cells("array_of_requests", count)?;
    call.wait_all(requests, array_of_statuses.cells("array_of_statuses", wanted)?)?;
    Ok(())
}
