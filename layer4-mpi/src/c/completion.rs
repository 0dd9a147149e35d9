//! Waiting for requests, and testing them.

use std::cell::Cell;

use crate::c::prelude::*;
use crate::objects::request::CompletionMode::{self, Look, Test, Wait};

/// Waits for a request to complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Wait(request: Out<MPI_Request>, status: Out<MPI_Status>) -> Outcome {
    let call = enter(&entry)?;
    let request = request.cell("request").or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    call.wait(request, status).or_raise(&call)?;
    call.progress.tick().or_raise(&call)
}

/// Completes a request if that takes no waiting.
#[mpi_call]
pub unsafe extern "C" fn MPI_Test(
    request: Out<MPI_Request>,
    flag: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let request = request.cell("request").or_raise(&call)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    call.test(request, flag, status, Test).or_raise(&call)?;
    Ok(())
}

/// `MPI_Test`, but the request stays as it is.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_get_status(
    request: MPI_Request,
    flag: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    call.test(&request.into(), flag, status, Look).or_raise(&call)?;
    Ok(())
}

/// Waits for all of the requests to complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Waitall(
    count: c_int,
    array_of_requests: Out<MPI_Request>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = requests(count, array_of_requests).or_raise(&call)?;
    let array = call.request_array(requests, Wait).or_raise(&call)?;
    let places = statuses(requests, array_of_statuses).or_raise(&call)?;
    array.all(&Cell::default(), places).or_raise(&call)?;
    Ok(())
}

/// Completes all of the requests if that takes no waiting, and otherwise none.
#[mpi_call]
pub unsafe extern "C" fn MPI_Testall(
    count: c_int,
    array_of_requests: Out<MPI_Request>,
    flag: Out<c_int>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = requests(count, array_of_requests).or_raise(&call)?;
    let array = call.request_array(requests, Test).or_raise(&call)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    let places = statuses(requests, array_of_statuses).or_raise(&call)?;
    array.all(flag, places).or_raise(&call)?;
    Ok(())
}

/// `MPI_Testall`, but the requests stay as they are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_get_status_all(
    count: c_int,
    array_of_requests: In<MPI_Request>,
    flag: Out<c_int>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = &copied(count, array_of_requests).or_raise(&call)?;
    let array = call.request_array(requests, Look).or_raise(&call)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    let places = statuses(requests, array_of_statuses).or_raise(&call)?;
    array.all(flag, places).or_raise(&call)?;
    Ok(())
}

/// Waits for one of the requests to complete.
#[mpi_call]
pub unsafe extern "C" fn MPI_Waitany(
    count: c_int,
    array_of_requests: Out<MPI_Request>,
    indx: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let handles = requests(count, array_of_requests).or_raise(&call)?;
    let array = call.request_array(handles, Wait).or_raise(&call)?;
    let indx = indx.cell("index").or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    array.any(indx, &Cell::default(), status).or_raise(&call)?;
    Ok(())
}

/// Completes one of the requests if that takes no waiting.
#[mpi_call]
pub unsafe extern "C" fn MPI_Testany(
    count: c_int,
    array_of_requests: Out<MPI_Request>,
    indx: Out<c_int>,
    flag: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let handles = requests(count, array_of_requests).or_raise(&call)?;
    let array = call.request_array(handles, Test).or_raise(&call)?;
    let indx = indx.cell("index").or_raise(&call)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    array.any(indx, flag, status).or_raise(&call)?;
    Ok(())
}

/// `MPI_Testany`, but the requests stay as they are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_get_status_any(
    count: c_int,
    array_of_requests: In<MPI_Request>,
    indx: Out<c_int>,
    flag: Out<c_int>,
    status: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = copied(count, array_of_requests).or_raise(&call)?;
    let array = call.request_array(&requests, Look).or_raise(&call)?;
    let indx = indx.cell("index").or_raise(&call)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    let status = status.unless_ignored().or_raise(&call)?;
    array.any(indx, flag, status).or_raise(&call)?;
    Ok(())
}

/// Waits for one of the requests to finish, then completes all that have.
#[mpi_call]
pub unsafe extern "C" fn MPI_Waitsome(
    incount: c_int,
    array_of_requests: Out<MPI_Request>,
    outcount: Out<c_int>,
    array_of_indices: Out<c_int>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = requests(incount, array_of_requests).or_raise(&call)?;
    some(&call, requests, Wait, outcount, array_of_indices, array_of_statuses).or_raise(&call)?;
    Ok(())
}

/// Completes those of the requests that have finished.
#[mpi_call]
pub unsafe extern "C" fn MPI_Testsome(
    incount: c_int,
    array_of_requests: Out<MPI_Request>,
    outcount: Out<c_int>,
    array_of_indices: Out<c_int>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = requests(incount, array_of_requests).or_raise(&call)?;
    some(&call, requests, Test, outcount, array_of_indices, array_of_statuses).or_raise(&call)?;
    Ok(())
}

/// `MPI_Testsome`, but the requests stay as they are.
#[mpi_call]
pub unsafe extern "C" fn MPI_Request_get_status_some(
    incount: c_int,
    array_of_requests: In<MPI_Request>,
    outcount: Out<c_int>,
    array_of_indices: Out<c_int>,
    array_of_statuses: Out<MPI_Status>,
) -> Outcome {
    let call = enter(&entry)?;
    let requests = &copied(incount, array_of_requests).or_raise(&call)?;
    some(&call, requests, Look, outcount, array_of_indices, array_of_statuses).or_raise(&call)?;
    Ok(())
}

fn some(
    call: &Call,
    requests: &[Cell<MPI_Request>],
    mode: CompletionMode,
    outcount: Out<c_int>,
    indices: Out<c_int>,
    list: Out<MPI_Status>,
) -> Result {
    let indices = indices.cells("array_of_indices", requests.len())?;
    call.request_array(requests, mode)?.some(
        outcount.cell("outcount")?,
        indices,
        statuses(requests, list)?,
    )
}

pub(super) fn requests<'call>(
    count: c_int,
    list: Out<MPI_Request>,
) -> Result<&'call [Cell<MPI_Request>]> {
    list.cells("array_of_requests", count.size("count", MPI_ERR_COUNT)?)
}

fn copied(count: c_int, list: In<MPI_Request>) -> Result<Vec<Cell<MPI_Request>>> {
    let requests = list.slice("array_of_requests", count.size("count", MPI_ERR_COUNT)?)?;
    Ok(requests.iter().copied().map(Cell::new).collect())
}

/// One for each request, or none for `MPI_STATUSES_IGNORE`.
fn statuses(requests: &[Cell<MPI_Request>], list: Out<MPI_Status>) -> Result<&[Cell<MPI_Status>]> {
    list.cells("array_of_statuses", if list.is(MPI_STATUSES_IGNORE) { 0 } else { requests.len() })
}
