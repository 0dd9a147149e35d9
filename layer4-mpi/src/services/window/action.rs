//! What a put, a get or an accumulate does to memory, whoever does it.

use std::ops::Range;

use glass_coll::{Operator, Reduction};
use glass_pml::{Buffer, Primitive};

use crate::abi::*;
use crate::base::error::{Error, Result};

/// Operands with gaps are packed this many elements at a time.
const ELEMENTS_PER_PASS: usize = 4096;
/// No type that can be compared and swapped is longer.
pub(super) const LONGEST_INTEGER: usize = 16;

/// What is done to the target's memory, with which of the origin's.
#[derive(Clone, Copy)]
pub enum Access<'a> {
    Put { origin: &'a Buffer },
    Get { result: &'a Buffer },
    Accumulate { update: &'a Update, origin: &'a Buffer, result: Option<&'a Buffer> },
    CompareAndSwap { origin: &'a Buffer, compare: &'a Buffer, result: &'a Buffer },
}

/// A predefined operator on one kind of element. Unlike a user's, it can be named in a message.
pub struct Update {
    pub operator: Operator,
    pub primitive: Primitive,
    pub reduction: Reduction,
}

impl<'a> Access<'a> {
    /// Does it, in the target's `memory`. The origin does this itself if it can reach that memory,
    /// and otherwise the target does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply(self, memory: &Buffer) {
        match self {
            Access::Put { origin } => memory.copy_from(origin),
            Access::Get { result } => result.copy_from(memory),
            Access::Accumulate { update, origin, result } => {
                result.inspect(|result| result.copy_from(memory));
                update.apply(origin, memory);
            }
            Access::CompareAndSwap { origin, compare, result } => {
                let (old, is_equal) = (integer(memory), integer(memory) == integer(compare));
                if is_equal {
                    memory.copy_from(origin);
                }
                result.unpack(0, &old[..memory.len()]);
            }
        }
    }

    /// [`Access::apply`] to `len` bytes that only `copy` can reach. That is told whether to write
    /// them or read them, and the address of as many packed bytes.
    #[inline]
    pub(super) fn apply_through(
        self,
        len: usize,
        mut copy: impl FnMut(bool, *mut u8) -> Option<()>,
    ) -> Option<()> {
        if let Some(packed) = self.copied().and_then(Buffer::contiguous) {
            return copy(self.is_update(), packed);
        }
        let memory = Buffer::scratch(len);
        if self.copied().is_none() || !self.is_update() {
            copy(false, memory.contiguous()?)?;
        }
        self.apply(&memory);
        let has_changed = match self {
            Access::CompareAndSwap { result, .. } => integer(&memory) != integer(result),
            _ => self.is_update(),
        };
        if has_changed { copy(true, memory.contiguous()?) } else { Some(()) }
    }

    /// The origin's memory, if all that the access does is to copy that one way or the other.
    #[inline]
    pub(super) fn copied(self) -> Option<&'a Buffer> {
        match self {
            Access::Put { origin: data } | Access::Get { result: data } => Some(data),
            Access::Accumulate { update, origin, result } => match (update.operator, result) {
                (Operator::Replace, None) => Some(origin),
                (Operator::NoOp, _) => result,
                _ => None,
            },
            Access::CompareAndSwap { .. } => None,
        }
    }

    /// Shows `visit` the same access, to only some of its packed bytes.
    #[inline]
    pub(super) fn with_slice<T>(self, bytes: Range<usize>, visit: impl FnOnce(Access) -> T) -> T {
        let part = |whole: &Buffer| whole.slice(bytes.clone());
        match self {
            Access::Put { origin } => visit(Access::Put { origin: &part(origin) }),
            Access::Get { result } => visit(Access::Get { result: &part(result) }),
            Access::Accumulate { update, .. } => {
                let origin = &self.operands()[0].map(part).unwrap_or_default();
                let result = self.result().map(part);
                visit(Access::Accumulate { update, origin, result: result.as_ref() })
            }
            Access::CompareAndSwap { .. } => visit(self),
        }
    }

    /// What it must not be cut inside.
    #[inline]
    pub(super) fn primitive(self) -> Primitive {
        if let Access::Accumulate { update, .. } = self {
            update.primitive
        } else {
            Primitive::Byte
        }
    }

    /// The origin's memory that is read.
    #[inline]
    pub fn operands(self) -> [Option<&'a Buffer>; 2] {
        match self {
            Access::Get { .. } => [None, None],
            Access::Accumulate { update, .. } if update.operator == Operator::NoOp => [None, None],
            Access::Put { origin } | Access::Accumulate { origin, .. } => [Some(origin), None],
            Access::CompareAndSwap { origin, compare, .. } => [Some(origin), Some(compare)],
        }
    }

    /// The origin's memory that is written.
    #[inline]
    pub fn result(self) -> Option<&'a Buffer> {
        match self {
            Access::Put { .. } => None,
            Access::Get { result } | Access::CompareAndSwap { result, .. } => Some(result),
            Access::Accumulate { result, .. } => result,
        }
    }

    /// Does it write to the target?
    #[inline]
    pub fn is_update(self) -> bool {
        self.operands()[0].is_some()
    }

    #[inline]
    pub(super) fn is_atomic(self) -> bool {
        !matches!(self, Access::Put { .. } | Access::Get { .. })
    }

    /// How many bytes of the target it touches. As with a message, the end that receives may have
    /// room to spare.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn len(self, target_len: usize) -> Result<usize> {
        let len = self.operands()[0].map_or(target_len, Buffer::len);
        let room = self.result().map_or(target_len, |result| result.len().min(target_len));
        if len > room {
            return Err(too_long(len, room));
        }
        if len != target_len && !len.is_multiple_of(self.primitive().size()) {
            let why = "origin_datatype and target_datatype must hold the same type";
            return Err(Error::new(MPI_ERR_TYPE, why));
        }
        Ok(len)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Access::Put { .. } => "writes",
            Access::Get { .. } => "reads",
            Access::Accumulate { update, .. } if update.operator == Operator::NoOp => "reads",
            Access::Accumulate { .. } => "updates",
            Access::CompareAndSwap { .. } => "compares and swaps",
        }
    }
}

#[cold]
fn too_long(len: usize, room: usize) -> Error {
    let why = format_args!(
        "{len} bytes would go where there is room for {room}; make the counts and datatypes of both \
         sides describe the same elements"
    );
    Error::new(MPI_ERR_TRUNCATE, why)
}

#[inline]
fn integer(buffer: &Buffer) -> [u8; LONGEST_INTEGER] {
    let mut bytes = [0; LONGEST_INTEGER];
    buffer.pack(0, &mut bytes[..buffer.len()]);
    bytes
}

/// May an element of this kind be compared and swapped?
pub fn is_comparable(primitive: Primitive) -> bool {
    let takes = |operator| Reduction::predefined(operator, primitive).is_some();
    takes(Operator::BitAnd) || takes(Operator::LogicalAnd)
}

impl Update {
    #[inline]
    fn apply(&self, origin: &Buffer, memory: &Buffer) {
        match self.operator {
            Operator::NoOp => {}
            Operator::Replace => memory.copy_from(origin),
            _ if origin.contiguous().and(memory.contiguous()).is_some() => {
                self.reduction.apply(origin, memory)
            }
            _ => {
                for pass in pieces(memory.len(), ELEMENTS_PER_PASS * self.primitive.size()) {
                    self.reduction.apply(&origin.slice(pass.clone()), &memory.slice(pass));
                }
            }
        }
    }
}

/// `0..len`, cut into ranges of at most `most`.
pub(super) fn pieces(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(most).map(move |start| start..len.min(start.saturating_add(most)))
}
