//! Reductions on datatypes with gaps. Operators work on packed bytes, so modules get packed copies.

use glass_pml::Buffer;

use crate::{Call, Choice, Module, Operands, Team};

#[inline]
pub(crate) fn is_needed(call: &Call) -> bool {
    call.operands().is_some_and(|operands| has_gaps(operands.input()) || has_gaps(&operands.recv))
}

#[inline]
fn has_gaps(buffer: &Buffer) -> bool {
    !buffer.is_empty() && buffer.contiguous().is_none()
}

pub(crate) async fn around(module: &dyn Module, team: &Team<'_>, call: &Call, choice: &Choice) {
    let pack = |buffer| team.copy_of(buffer);
    let Operands { send, recv, op } = call.operands().expect("only reductions are packed");
    // `recv` is copied too, because some calls leave all or part of it as it was.
    let result = pack(recv);
    let operands = Operands { send: send.as_ref().map(pack), recv: result.clone(), op: op.clone() };
    let packed = match call {
        Call::Reduce { root, .. } => Call::Reduce { operands, root: *root },
        Call::ReduceScatter { lengths, .. } => {
            Call::ReduceScatter { operands, lengths: lengths.clone() }
        }
        Call::ReduceScatterBlock(_) => Call::ReduceScatterBlock(operands),
        Call::Allreduce(_) => Call::Allreduce(operands),
        Call::Scan(_) => Call::Scan(operands),
        Call::Exscan(_) => Call::Exscan(operands),
        _ => unreachable!("no other call has operands"),
    };
    module.start(team, &packed, choice).await;
    recv.copy_from(&result);
}
