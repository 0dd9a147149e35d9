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
    let call = enter("MPI_Op_create")?;
    let (code, op) = (user_fn.function("user_fn")?.into(), op.cell("op")?);
    op.set(call.ops.insert(Op::User { code, commutative: commute != 0 })?);
    Ok(())
}

/// Frees an operator. Reductions that have started are not affected.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_free(op: Out<MPI_Op>) -> Outcome {
    let call = enter("MPI_Op_free")?;
    let op = op.cell("op")?;
    call.ops.remove("op", op.get())?;
    op.set(MPI_OP_NULL);
    Ok(())
}

/// Says whether an operator is commutative.
#[mpi_call]
pub unsafe extern "C" fn MPI_Op_commutative(op: MPI_Op, commute: Out<c_int>) -> Outcome {
    let call = enter("MPI_Op_commutative")?;
    commute.set("commute", call.ops.get("op", op)?.is_commutative().into())?;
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
    let call = enter("MPI_Reduce_local")?;
    let buffer =
        |name, buf| call.named_buffer(&[name, "count", "datatype"], buf, count.wide(), datatype);
    let (left, right) = (buffer("inbuf", inbuf)?, buffer("inoutbuf", inoutbuf.into())?);
    let reduction = call.reduction(op, datatype)?;
    let are_apart = left.is_empty() || !inbuf.is(inoutbuf.raw());
    require(
        are_apart,
        MPI_ERR_BUFFER,
        format_args!("inbuf is inoutbuf; pass two separate buffers"),
    )?;
    reduction.apply(&left, &right);
    Ok(())
}
