//! Reduction operators.

use crate::c::prelude::*;
use crate::objects::op::Op;

/// Makes an operator from a function, which must be associative.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_create(
    user_fn: Callback<UserFunction>,
    commute: c_int,
    op: Out<MPI_Op>,
) -> Outcome {
    let call = enter(&entry)?;
    let code = user_fn.function("user_fn").or_raise(&call)?.into();
    let op = op.cell("op").or_raise(&call)?;
    op.set(call.ops.insert(Op::User { code, commutative: commute != 0 }).or_raise(&call)?);
    Ok(())
}

/// Frees an operator. Reductions that have started are not affected.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_free(op: Out<MPI_Op>) -> Outcome {
    let call = enter(&entry)?;
    let op = op.cell("op").or_raise(&call)?;
    call.ops.remove("op", op.get()).or_raise(&call)?;
    op.set(MPI_OP_NULL);
    Ok(())
}

/// Says whether an operator is commutative.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_commutative(op: MPI_Op, commute: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let op = call.ops.get("op", op).or_raise(&call)?;
    commute.set("commute", op.is_commutative().into()).or_raise(&call)?;
    Ok(())
}

/// Replaces each element of `inoutbuf` by `inbuf op inoutbuf`, with no communication.
#[mpi_call]
pub unsafe extern "C" fn MPI_Reduce_local(
    inbuf: In<c_void>,
    inoutbuf: Out<c_void>,
    count: Count,
    datatype: MPI_Datatype,
    op: MPI_Op,
) -> Outcome {
    let call = enter(&entry)?;
    let buffer =
        |name, buf| call.named_buffer(&[name, "count", "datatype"], buf, count.wide(), datatype);
    let left = buffer("inbuf", inbuf).or_raise(&call)?;
    let right = buffer("inoutbuf", inoutbuf.into()).or_raise(&call)?;
    let reduction = call.reduction(op, datatype).or_raise(&call)?;
    let are_apart = left.is_empty() || !inbuf.is(inoutbuf.raw());
    require(
        are_apart,
        MPI_ERR_BUFFER,
        format_args!("inbuf is inoutbuf; pass two separate buffers"),
    )
    .or_raise(&call)?;
    reduction.apply(&left, &right);
    Ok(())
}
