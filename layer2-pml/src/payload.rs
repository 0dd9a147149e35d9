//! Lending a [`Buffer`]'s bytes to a BTL for the length of one call.
#![allow(unsafe_code)]

use std::ops::Range;
use std::slice;

use glass_btl::Payload;

use crate::Buffer;

impl Buffer {
    /// Calls `send` with a range of this buffer as a fragment's payload.
    #[inline]
    pub(crate) fn lend<T>(&self, bytes: Range<usize>, send: impl FnOnce(Payload) -> T) -> T {
        assert!(bytes.end <= self.len());
        let pack;
        send(match self.contiguous() {
            _ if bytes.is_empty() => Payload::Bytes(&[]),
            // SAFETY: the range lies inside the buffer, which nobody writes while a send reads it.
            Some(start) => Payload::Bytes(unsafe {
                slice::from_raw_parts(start.add(bytes.start), bytes.len())
            }),
            None => {
                pack = move |into: &mut [u8]| self.pack(bytes.start, into);
                Payload::Scattered(bytes.len(), &pack)
            }
        })
    }

    /// A range of a contiguous buffer, for a BTL to fill.
    pub(crate) fn window(&mut self, bytes: Range<usize>) -> Option<&mut [u8]> {
        let start = self.contiguous().filter(|_| !bytes.is_empty() && bytes.end <= self.len())?;
        // SAFETY: the range lies inside the buffer, which belongs to its receive until that completes.
        Some(unsafe { slice::from_raw_parts_mut(start.add(bytes.start), bytes.len()) })
    }
}
