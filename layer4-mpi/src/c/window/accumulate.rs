//! Accumulates, and the other calls that are atomic to each other.

use super::arguments::{ORIGIN, RESULT};
use super::shortcut::at_once;
use crate::c::prelude::*;
use crate::services::window::{Access, is_comparable};

/// Combines data into a rank's part of a window, each element atomically.
#[mpi_call]
pub unsafe extern "C" fn MPI_Accumulate(
    origin_addr: In<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    op: MPI_Op,
    win: MPI_Win,
) -> Outcome {
    if at_once(&entry, win, |rank, window| {
        let ours = (origin_count.wide(), origin_datatype);
        let origin = &rank.one_run(origin_addr, ours, (target_count.wide(), target_datatype))?;
        rank.try_accumulate(window, (target_rank, target_disp), (op, ours.1), (origin, None))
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
    let update = &call.change(op, target.count, target_datatype).or_raise(&call)?;
    window.access(&target, Access::Accumulate { update, origin, result: None }).or_raise(&call)?;
    Ok(())
}

/// `MPI_Accumulate`, with a request that completes when its buffer may be used.
#[mpi_call]
pub unsafe extern "C" fn MPI_Raccumulate(
    origin_addr: In<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    op: MPI_Op,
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
    let update = &call.change(op, target.count, target_datatype).or_raise(&call)?;
    let activity = window
        .start_access(&target, Access::Accumulate { update, origin, result: None })
        .or_raise(&call)?;
    request.set(call.new_request(window, activity).or_raise(&call)?);
    Ok(())
}

/// `MPI_Accumulate`, which also fetches what was there before.
#[mpi_call]
pub unsafe extern "C" fn MPI_Get_accumulate(
    origin_addr: In<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    result_addr: Out<c_void>,
    result_count: Count,
    result_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    op: MPI_Op,
    win: MPI_Win,
) -> Outcome {
    if at_once(&entry, win, |rank, window| {
        let theirs = (target_count.wide(), target_datatype);
        let result =
            &rank.one_run(result_addr.into(), (result_count.wide(), result_datatype), theirs)?;
        let origin = match op {
            MPI_NO_OP => result,
            _ => &rank.one_run(origin_addr, (origin_count.wide(), origin_datatype), theirs)?,
        };
        let buffers = (origin, Some(result));
        rank.try_accumulate(window, (target_rank, target_disp), (op, target_datatype), buffers)
    })? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let origin =
        &call.operand(op, origin_addr, origin_count.wide(), origin_datatype).or_raise(&call)?;
    let result = call
        .named_buffer(RESULT, result_addr.into(), result_count.wide(), result_datatype)
        .or_raise(&call)?;
    let target = call
        .target(target_rank, target_disp, target_count.wide(), target_datatype)
        .or_raise(&call)?;
    let update = &call.update(op, target.count, target_datatype).or_raise(&call)?;
    window
        .access(&target, Access::Accumulate { update, origin, result: Some(&result) })
        .or_raise(&call)?;
    Ok(())
}

/// `MPI_Get_accumulate`, with a request that completes when its buffers may be used.
#[mpi_call]
pub unsafe extern "C" fn MPI_Rget_accumulate(
    origin_addr: In<c_void>,
    origin_count: Count,
    origin_datatype: MPI_Datatype,
    result_addr: Out<c_void>,
    result_count: Count,
    result_datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    target_count: Count,
    target_datatype: MPI_Datatype,
    op: MPI_Op,
    win: MPI_Win,
    request: Out<MPI_Request>,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let request = request.cell("request").or_raise(&call)?;
    let origin =
        &call.operand(op, origin_addr, origin_count.wide(), origin_datatype).or_raise(&call)?;
    let result = call
        .named_buffer(RESULT, result_addr.into(), result_count.wide(), result_datatype)
        .or_raise(&call)?;
    let target = call
        .target(target_rank, target_disp, target_count.wide(), target_datatype)
        .or_raise(&call)?;
    let update = &call.update(op, target.count, target_datatype).or_raise(&call)?;
    let activity = window
        .start_access(&target, Access::Accumulate { update, origin, result: Some(&result) })
        .or_raise(&call)?;
    request.set(call.new_request(window, activity).or_raise(&call)?);
    Ok(())
}

/// `MPI_Get_accumulate` on one element.
#[mpi_call]
pub unsafe extern "C" fn MPI_Fetch_and_op(
    origin_addr: In<c_void>,
    result_addr: Out<c_void>,
    datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    op: MPI_Op,
    win: MPI_Win,
) -> Outcome {
    if at_once(&entry, win, |rank, window| {
        let one = |address| rank.one_run(address, (1, datatype), (1, datatype));
        let result = &one(result_addr.into())?;
        let buffers = (if op == MPI_NO_OP { result } else { &one(origin_addr)? }, Some(result));
        rank.try_accumulate(window, (target_rank, target_disp), (op, datatype), buffers)
    })? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    call.element(datatype).or_raise(&call)?;
    let origin = &call.operand(op, origin_addr, 1, datatype).or_raise(&call)?;
    let result = call.named_buffer(RESULT, result_addr.into(), 1, datatype).or_raise(&call)?;
    let target = call.target(target_rank, target_disp, 1, datatype).or_raise(&call)?;
    let update = &call.update(op, target.count, datatype).or_raise(&call)?;
    window
        .access(&target, Access::Accumulate { update, origin, result: Some(&result) })
        .or_raise(&call)?;
    Ok(())
}

/// Atomically fetches one integer, and replaces it if it equals the one at `compare_addr`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Compare_and_swap(
    origin_addr: In<c_void>,
    compare_addr: In<c_void>,
    result_addr: Out<c_void>,
    datatype: MPI_Datatype,
    target_rank: c_int,
    target_disp: MPI_Aint,
    win: MPI_Win,
) -> Outcome {
    if at_once(&entry, win, |rank, window| {
        rank.predefined(datatype).filter(|&it| is_comparable(it))?;
        let one = |address| rank.one_run(address, (1, datatype), (1, datatype));
        let (origin, compare) = (&one(origin_addr)?, &one(compare_addr)?);
        let access = Access::CompareAndSwap { origin, compare, result: &one(result_addr.into())? };
        window.try_access(target_rank, target_disp, origin.len(), access)
    })? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let why = format_args!("datatype must be an integer or logical type, or MPI_BYTE");
    let element = call.element(datatype).or_raise(&call)?;
    require(element.is_some_and(is_comparable), MPI_ERR_TYPE, why).or_raise(&call)?;
    let origin = &call.named_buffer(ORIGIN, origin_addr, 1, datatype).or_raise(&call)?;
    let compare = &call
        .named_buffer(&["compare_addr", "", "datatype"], compare_addr, 1, datatype)
        .or_raise(&call)?;
    let result = &call.named_buffer(RESULT, result_addr.into(), 1, datatype).or_raise(&call)?;
    let target = call.target(target_rank, target_disp, 1, datatype).or_raise(&call)?;
    window.access(&target, Access::CompareAndSwap { origin, compare, result }).or_raise(&call)?;
    Ok(())
}
