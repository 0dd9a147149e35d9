//! Buffers that have a length and no memory, with which a model can send gigabytes for nothing.

use std::ptr;

use super::{Buffer, Memory};
use crate::{Datatype, Primitive};

impl Buffer {
    /// `len` bytes that are nowhere. Copies to and from them do nothing, and take no time.
    ///
    /// Its datatype selects no bytes, so contiguous buffers pay nothing for this case.
    pub fn unbacked(len: usize) -> Buffer {
        let datatype = Datatype::predefined(Primitive::U8).contiguous(0).expect("zero is in range");
        Buffer { start: ptr::null_mut(), len, memory: Memory::Scattered { datatype, skip: 0 } }
    }

    /// Is it [unbacked](Buffer::unbacked), or a slice of such a buffer?
    pub fn is_unbacked(&self) -> bool {
        matches!(&self.memory, Memory::Scattered { datatype, .. } if datatype.size() == 0)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn copies_touch_no_memory() {
        let (unbacked, real) = (Buffer::unbacked(1 << 60), Buffer::from_bytes(&[1, 2, 3]));
        unbacked.copy_from(&unbacked);
        unbacked.copy_from(&real);
        real.copy_from(&unbacked.slice(7..10));
        assert_eq!((real.to_vec(), real.is_unbacked()), (vec![1, 2, 3], false));
        assert!(unbacked.slice(7..10).is_unbacked());
    }
}
