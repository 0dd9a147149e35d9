//! Writing orders into a batch, and reading them out. The layout is in `wire.rs`.
#![allow(unsafe_code)]

use std::slice;

use glass_coll::{Operator, Reduction};
use glass_pml::{Buffer, Primitive};
use zerocopy::{IntoBytes, TryFromBytes};

use super::action::{Access, LONGEST_INTEGER, Update};
use super::footprint::{Footprint, Run};
use super::wire::{OPERATORS, Order, Verb};

/// A contiguous buffer that is read or filled from the front.
#[derive(Default)]
pub struct Cursor {
    pub bytes: Buffer,
    pub used: usize,
}

impl Cursor {
    #[inline]
    pub fn take(&mut self, len: usize) -> Option<Buffer> {
        let end = self.used.checked_add(len).filter(|&end| end <= self.bytes.len())?;
        Some(self.bytes.slice(std::mem::replace(&mut self.used, end)..end))
    }

    #[inline]
    pub fn read<T: TryFromBytes>(&mut self) -> Option<T> {
        let bytes = &mut [0; size_of::<Order>()][..size_of::<T>()];
        self.take(bytes.len())?.pack(0, bytes);
        T::try_read_from_bytes(bytes).ok()
    }

    #[inline]
    pub fn has_more(&self) -> bool {
        self.used < self.bytes.len()
    }

    /// The room that [`Cursor::write`] needs.
    #[inline]
    pub fn room_for(list: &[Run], operands: [Option<&Buffer>; 2]) -> usize {
        let data: usize = operands.into_iter().flatten().map(Buffer::len).sum();
        size_of::<Order>() + list.as_bytes().len() + data
    }

    /// Adds an order, its list and a copy of its operands.
    #[inline]
    pub fn write(&mut self, order: Order, list: &[Run], operands: [Option<&Buffer>; 2]) {
        let mut take = |len| self.take(len).expect("the caller has made room");
        take(size_of::<Order>()).unpack(0, order.as_bytes());
        if !list.is_empty() {
            take(list.as_bytes().len()).unpack(0, list.as_bytes());
        }
        operands.into_iter().flatten().for_each(|operand| take(operand.len()).copy_from(operand));
    }

    /// Shows `obey` the access that `order`, which has just been read, asks for. Its result goes
    /// in `reply`, or with none in the batch itself. `None` is for an order that makes no sense.
    #[inline]
    pub fn read_access<T>(
        &mut self,
        order: Order,
        reply: Option<&mut Cursor>,
        obey: impl FnOnce(Footprint, Access) -> T,
    ) -> Option<T> {
        let Order { verb, operator, primitive, listed, runs } = order;
        let (operator, primitive) =
            (*OPERATORS.get(operator as usize)?, *Primitive::ALL.get(primitive as usize)?);
        let len = runs.len.checked_mul(runs.count)?;
        (primitive == Primitive::Byte || runs.len.is_multiple_of(primitive.size())).then_some(())?;
        let list = self.take(listed as usize * size_of::<Run>())?;
        // SAFETY: any bytes, at any address, are runs. `list` keeps them, and nothing writes there.
        let list = unsafe { slice::from_raw_parts(list.contiguous()?.cast(), listed as usize) };

        let has_operand = verb != Verb::Get && operator != Operator::NoOp;
        let origin = &self.take(if has_operand { len } else { 0 })?;
        let compare = &self.take(if verb == Verb::CompareAndSwap { len } else { 0 })?;
        let fetches = matches!(verb, Verb::Get | Verb::GetAccumulate | Verb::CompareAndSwap);
        let result = &reply.unwrap_or(self).take(if fetches { len } else { 0 })?;
        let update;
        let access = match verb {
            Verb::Put if has_operand => Access::Put { origin },
            Verb::Get => Access::Get { result },
            Verb::CompareAndSwap if has_operand && len <= LONGEST_INTEGER => {
                Access::CompareAndSwap { origin, compare, result }
            }
            Verb::Accumulate | Verb::GetAccumulate => {
                let reduction = Reduction::predefined(operator, primitive)?;
                update = Update { operator, primitive, reduction };
                Access::Accumulate { update: &update, origin, result: fetches.then_some(result) }
            }
            _ => return None,
        };
        Some(obey(Footprint { runs, list, primitive }, access))
    }
}
