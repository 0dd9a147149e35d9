//! Calling a user's operator. Layer 3 holds packed bytes, but the function expects elements laid
//! out as their datatype says, and aligned as C would align them.
#![allow(unsafe_code)]

use std::ops::Range;
use std::rc::{Rc, Weak};

use glass_coll::Reduction;
use glass_pml::Buffer;

use crate::abi::*;
use crate::base::error::{Result, require_memory};
use crate::base::lock::call_user;
use crate::objects::datatype::Datatype;
use crate::objects::rank::Rank;

/// About how much memory the elements of one operand are spread over at a time.
const PIECE: usize = 64 << 10;
/// That of a scratch buffer, which is enough for every predefined type.
const ALIGNMENT: isize = 16;

/// The function given to `MPI_Op_create` or `MPI_Op_create_c`.
#[derive(Clone, Copy)]
pub enum UserCode {
    Int(MPI_User_function),
    LargeCount(MPI_User_function_c),
}

impl From<MPI_User_function> for UserCode {
    fn from(function: MPI_User_function) -> UserCode {
        UserCode::Int(function)
    }
}

impl From<MPI_User_function_c> for UserCode {
    fn from(function: MPI_User_function_c) -> UserCode {
        UserCode::LargeCount(function)
    }
}

impl UserCode {
    pub(super) fn bind(
        self,
        commutative: bool,
        rank: Weak<Rank>,
        handle: MPI_Datatype,
        datatype: Rc<Datatype>,
    ) -> Result<Reduction> {
        let size = datatype.layout.size();
        let bound = Bound { code: self, rank, handle, datatype };
        if size > 0 && bound.datatype.layout.contiguous_offset(2).is_none() {
            let purpose = "laying out two elements of datatype for op, with their gaps,";
            require_memory(
                bound.reach(1).len().saturating_mul(2),
                purpose,
                "keep its parts close together",
            )?;
        }
        Ok(Reduction::user(size, commutative, Rc::new(move |left, right| bound.apply(left, right))))
    }
}

/// A user's function, and the datatype that it is to be given.
struct Bound {
    code: UserCode,
    rank: Weak<Rank>,
    handle: MPI_Datatype,
    datatype: Rc<Datatype>,
}

impl Bound {
    fn apply(&self, left: &Buffer, right: &Buffer) {
        let layout = &self.datatype.layout;
        let as_they_are = self.base_of(left).is_some() && self.base_of(right).is_some();
        let most = match as_they_are {
            true => c_int::MAX as usize,
            false => (PIECE / layout.extent().unsigned_abs().max(layout.size())).max(1),
        };
        let step = most.saturating_mul(layout.size());
        for start in (0..left.len()).step_by(step) {
            let piece = start..left.len().min(start.saturating_add(step));
            let count = piece.len() / layout.size();
            let (left, right) = (left.slice(piece.clone()), right.slice(piece));
            if let Some((left, right)) = self.base_of(&left).zip(self.base_of(&right)) {
                self.call(left, right, count);
            } else {
                let [spread_left, spread] =
                    [&left, &right].map(|packed| self.spread(packed, count));
                self.call(spread_left.base, spread.base, count);
                right.copy_from(&spread.elements);
            }
        }
    }

    /// The address to give the function, if packed elements already look as it expects.
    fn base_of(&self, packed: &Buffer) -> Option<*mut u8> {
        let layout = &self.datatype.layout;
        // Asking about two elements rules out padding at the end of one.
        let offset = layout.contiguous_offset(2)?;
        let base = packed.contiguous()?.wrapping_offset(-offset);
        base.addr().is_multiple_of(layout.alignment()).then_some(base)
    }

    /// The offsets that the function may touch in `count` elements, from an aligned one.
    fn reach(&self, count: usize) -> Range<isize> {
        let layout = &self.datatype.layout;
        let data = layout.true_span(count).expect("the program's buffer holds as many");
        // A function may assign whole structs, so their padding must be there too.
        let (first, extent) = (layout.lower_bound(), layout.extent());
        let end = first.saturating_add(extent.saturating_mul(count as isize));
        data.start.min(first).min(end).div_euclid(ALIGNMENT) * ALIGNMENT..data.end.max(end)
    }

    /// Unpacks `count` elements into memory of our own.
    fn spread(&self, packed: &Buffer, count: usize) -> Spread {
        let (layout, reach) = (&self.datatype.layout, self.reach(count));
        let memory = Buffer::scratch(reach.len());
        let base =
            memory.contiguous().expect("scratch is contiguous").wrapping_offset(-reach.start);
        // SAFETY: `memory` covers the data of `count` elements at `base`, and is kept beside them.
        let elements = unsafe { Buffer::from_raw(base, count, layout) };
        elements.copy_from(packed);
        Spread { base, elements, _memory: memory }
    }

    fn call(&self, left: *mut u8, right: *mut u8, count: usize) {
        let rank = self.rank.upgrade().expect("a reduction runs inside a call");
        // The program may free the datatype while a nonblocking reduction is under way, and the
        // function may still ask about it.
        let is_freed = rank.datatypes.get("", self.handle).is_err();
        let temporary =
            is_freed.then(|| rank.datatypes.insert(self.datatype.clone()).ok()).flatten();
        let mut handle = temporary.unwrap_or(self.handle);
        let (left, right) = (left.cast(), right.cast());
        // SAFETY: both addresses hold `count` elements of the datatype, as the function expects.
        call_user(|| unsafe {
            match self.code {
                UserCode::Int(code) => code(left, right, &mut (count as c_int), &mut handle),
                UserCode::LargeCount(code) => code(left, right, &mut (count as i64), &mut handle),
            }
        });
        if let Some(temporary) = temporary {
            // It is gone already only if the function freed it.
            let _ = rank.datatypes.remove("", temporary);
        }
    }
}

struct Spread {
    base: *mut u8,
    elements: Buffer,
    _memory: Buffer,
}
