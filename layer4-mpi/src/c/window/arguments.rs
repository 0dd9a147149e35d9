//! The arguments that puts, gets and accumulates share.

use glass_coll::Operator;
use glass_pml::{Buffer, Primitive};

use crate::c::prelude::*;
use crate::objects::op::{self, Op};
use crate::objects::user_buffer::Names;
use crate::services::window::{Target, Update};

pub const ORIGIN: &Names = &["origin_addr", "origin_count", "origin_datatype"];
pub const RESULT: &Names = &["result_addr", "result_count", "result_datatype"];

impl Call<'_> {
    /// The four arguments whose names begin with `target_`.
    #[inline]
    pub(super) fn target(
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
    pub(super) fn update(
        &self,
        op: MPI_Op,
        count: usize,
        datatype: MPI_Datatype,
    ) -> Result<Update> {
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
    pub(super) fn change(
        &self,
        op: MPI_Op,
        count: usize,
        datatype: MPI_Datatype,
    ) -> Result<Update> {
        let update = self.update(op, count, datatype)?;
        let why = format_args!("op is MPI_NO_OP, which only fetches; use MPI_Get_accumulate");
        require(update.operator != Operator::NoOp, MPI_ERR_OP, why).map(|()| update)
    }

    /// The origin's buffer, whose arguments `MPI_NO_OP` ignores.
    #[inline]
    pub(super) fn operand(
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
    pub(super) fn element(&self, datatype: MPI_Datatype) -> Result<Option<Primitive>> {
        self.datatypes.with("datatype", datatype, |datatype| {
            let why = format_args!("datatype is derived; this call takes a predefined one");
            require(datatype.is_predefined(), MPI_ERR_TYPE, why)
                .map(|()| datatype.layout.primitive())
        })?
    }
}
