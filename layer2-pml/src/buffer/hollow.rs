//! Buffers that have a length and no memory, with which a model can send gigabytes for nothing.

use std::ptr;

use super::{Buffer, Memory};
use crate::{Datatype, Primitive};

#[doc(hidden)]
impl Buffer {
    /// `len` bytes that are nowhere. Copies to and from them do nothing, and take no time.
    ///
    /// Its datatype selects no bytes, so contiguous buffers pay nothing for this case.
    pub fn hollow(len: usize) -> Buffer {
        let datatype = Datatype::predefined(Primitive::U8).contiguous(0).expect("zero is in range");
        Buffer { start: ptr::null_mut(), len, memory: Memory::Scattered { datatype, skip: 0 } }
    }

    /// Is it [hollow](Buffer::hollow), or a slice of such a buffer?
    pub fn is_hollow(&self) -> bool {
        matches!(&self.memory, Memory::Scattered { datatype, .. } if datatype.size() == 0)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn copies_touch_no_memory() {
        let (hollow, real) = (Buffer::hollow(1 << 60), Buffer::from_bytes(&[1, 2, 3]));
        hollow.copy_from(&hollow);
        hollow.copy_from(&real);
        real.copy_from(&hollow.slice(7..10));
        assert_eq!((real.to_vec(), real.is_hollow()), (vec![1, 2, 3], false));
        assert!(hollow.slice(7..10).is_hollow());
    }
}
