//! Puts, gets and accumulates.

use glass_coll::Operator;
use glass_pml::{Buffer, Primitive};

use crate::c::prelude::*;
use crate::objects::op::{self, Op};
use crate::objects::user_buffer::Names;
use crate::services::window::{Access, Target, Update, is_comparable};

const ORIGIN: &Names = &["origin_addr", "origin_count", "origin_datatype"];
const RESULT: &Names = &["result_addr", "result_count", "result_datatype"];

impl Call<'_> {
    /// The four arguments whose names begin with `target_`.
    #[inline]
    fn target(
        &self,
        rank: c_int,
        disp: MPI_Aint,
        count: i64,
        datatype: MPI_Datatype,
    ) -> Result<Target> {
        // As for a message, no elements need no datatype.
        let datatype =
            if count == 0 && datatype == MPI_DATATYPE_NULL { MPI_BYTE } else { datatype };
        let layout = self.datatypes.with("target_datatype", datatype, |datatype| {
            datatype.committed("target_datatype").cloned()
        })??;
        let count = count.size("target_count", MPI_ERR_COUNT)?;
        let why = format_args!(
            "target_count is {count}, and no memory holds so many; check that it was set"
        );
        require(layout.packed_size(count).is_some(), MPI_ERR_COUNT, why)?;
        Ok(Target { rank, disp, count, layout })
    }

    /// The argument `op`, on the target's elements.
    #[inline]
    fn update(&self, op: MPI_Op, count: usize, datatype: MPI_Datatype) -> Result<Update> {
        let Op::Predefined { operator, name } = self.ops.get("op", op)? else {
            let why = "op is the program's own, which the target cannot run; use a predefined one";
            return Err(Error::new(MPI_ERR_OP, why));
        };
        // With no elements, there is none that the operator could fail to suit.
        let (bound, datatype) =
            if count == 0 { (Operator::NoOp, MPI_BYTE) } else { (operator, datatype) };
        self.datatypes.with("target_datatype", datatype, |datatype| {
            let reduction = op::bind(bound, name, datatype)?;
            let primitive = datatype.layout.primitive().unwrap_or(Primitive::Byte);
            Ok(Update { operator, primitive, reduction })
        })?
    }

    /// [`Call::update`], for a call that fetches nothing.
    #[inline]
    fn change(&self, op: MPI_Op, count: usize, datatype: MPI_Datatype) -> Result<Update> {
        let update = self.update(op, count, datatype)?;
        let why = format_args!("op is MPI_NO_OP, which only fetches; use MPI_Get_accumulate");
        require(update.operator != Operator::NoOp, MPI_ERR_OP, why).map(|()| update)
    }

    /// The origin's buffer, whose arguments `MPI_NO_OP` ignores.
    #[inline]
    fn operand(
        &self,
        op: MPI_Op,
        address: In<c_void>,
        count: i64,
        datatype: MPI_Datatype,
    ) -> Result<Buffer> {
        match op {
            MPI_NO_OP => Ok(Buffer::empty()),
            _ => self.named_buffer(ORIGIN, address, count, datatype),
        }
    }

    /// The argument `datatype` of a call on one element.
    #[inline]
    fn element(&self, datatype: MPI_Datatype) -> Result<Option<Primitive>> {
        self.datatypes.with("datatype", datatype, |datatype| {
            let why = format_args!("datatype is derived; this call takes a predefined one");
            require(datatype.is_predefined(), MPI_ERR_TYPE, why)
                .map(|()| datatype.layout.primitive())
        })?
    }
}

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
