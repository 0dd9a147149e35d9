//! Puts and gets.

use super::arguments::ORIGIN;
use super::shortcut::at_once;
use crate::c::prelude::*;
use crate::services::window::Access;

/// Writes to a rank's part of a window. It is complete after the next fence, flush or unlock.
#[mpi_call]
pub unsafe extern "C" fn MPI_Put(
    origin_addr: In<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    win: MPI_Win,
) -> Outcome {
    if at_once(&entry, win, |rank, window| {
        let ours = (origin_count.wide(), origin_datatype);
        let origin = &rank.one_run(origin_addr, ours, (target_count.wide(), target_datatype))?;
        window.try_access(target_rank, target_disp, origin.len(), Access::Put { origin })
    })? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let origin = &call
        .named_buffer(ORIGIN, origin_addr, origin_count.wide(), origin_datatype)
        .or_raise(&call)?;
    let target = call
        .target(target_rank, target_disp, target_count.wide(), target_datatype)
        .or_raise(&call)?;
    window.access(&target, Access::Put { origin }).or_raise(&call)?;
    Ok(())
}

/// `MPI_Put`, with a request that completes when its buffer may be used.
#[mpi_call]
pub unsafe extern "C" fn MPI_Rput(
    origin_addr: In<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    win: MPI_Win,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let origin = &call
        .named_buffer(ORIGIN, origin_addr, origin_count.wide(), origin_datatype)
        .or_raise(&call)?;
    let target = call
        .target(target_rank, target_disp, target_count.wide(), target_datatype)
        .or_raise(&call)?;
    let activity = window.start_access(&target, Access::Put { origin }).or_raise(&call)?;
    request.set(call.new_request(window, activity).or_raise(&call)?);
    Ok(())
}

/// Reads from a rank's part of a window. The data are there after the next fence, flush or unlock.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get(
    origin_addr: Out<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    win: MPI_Win,
) -> Outcome {
    if at_once(&entry, win, |rank, window| {
        let ours = (origin_count.wide(), origin_datatype);
        let result =
            &rank.one_run(origin_addr.into(), ours, (target_count.wide(), target_datatype))?;
        window.try_access(target_rank, target_disp, result.len(), Access::Get { result })
    })? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let result = &call
        .named_buffer(ORIGIN, origin_addr.into(), origin_count.wide(), origin_datatype)
        .or_raise(&call)?;
    let target = call
        .target(target_rank, target_disp, target_count.wide(), target_datatype)
        .or_raise(&call)?;
    window.access(&target, Access::Get { result }).or_raise(&call)?;
    Ok(())
}

/// `MPI_Get`, with a request that completes when its buffer may be used.
#[mpi_call]
pub unsafe extern "C" fn MPI_Rget(
    origin_addr: Out<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    win: MPI_Win,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let result = &call
        .named_buffer(ORIGIN, origin_addr.into(), origin_count.wide(), origin_datatype)
        .or_raise(&call)?;
    let target = call
        .target(target_rank, target_disp, target_count.wide(), target_datatype)
        .or_raise(&call)?;
    let activity = window.start_access(&target, Access::Get { result }).or_raise(&call)?;
    request.set(call.new_request(window, activity).or_raise(&call)?);
    Ok(())
}
