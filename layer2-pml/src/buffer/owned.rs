//! Buffers that keep their own memory alive, and copies between buffers.

use std::rc::Rc;

use super::{Buffer, Memory};
use crate::datatype::{Scratch, convertor};

impl Buffer {
    /// `len` contiguous bytes that live as long as any clone or slice. They are 16-aligned and
    /// **not zeroed**: they may hold what an earlier scratch buffer left.
    ///
    /// # Panics
    /// If there is not so much memory. Use [`Buffer::try_scratch`] where a program chooses `len`.
    pub fn scratch(len: usize) -> Buffer {
        Buffer::try_scratch(len).expect("out of memory")
    }

    /// [`Buffer::scratch`], or `None` if there is not so much memory.
    pub fn try_scratch(len: usize) -> Option<Buffer> {
        if len == 0 {
            return Some(Buffer::empty());
        }
        let scratch = Rc::new(Scratch::new(len)?);
        let start = scratch.start();
        Some(Buffer { start, len, memory: Memory::Contiguous { owner: Some(scratch) } })
    }

    /// `len` bytes at `start`, such as a mapping, whose `owner` is dropped with the last clone or slice.
    ///
    /// # Safety
    /// As for [`Buffer::from_raw`], for as long as `owner` lives.
    pub unsafe fn owned_by(owner: Box<dyn std::any::Any>, start: *mut u8, len: usize) -> Buffer {
        let scratch = Some(Rc::new(Scratch::owned_by(owner, start)));
        Buffer { start, len, memory: Memory::Contiguous { owner: scratch } }
    }

    /// A scratch buffer that holds a copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Buffer {
        let buffer = Buffer::scratch(bytes.len());
        buffer.unpack(0, bytes);
        buffer
    }

    /// Is this memory the library's own, rather than the program's?
    pub fn is_scratch(&self) -> bool {
        self.owner().is_some()
    }

    /// A copy of the packed bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len];
        self.pack(0, &mut bytes);
        bytes
    }

    /// Copies all of `source` to the start of this buffer. Contiguous buffers may overlap.
    ///
    /// # Panics
    /// If `source` is longer than this buffer.
    #[inline]
    pub fn copy_from(&self, source: &Buffer) {
        self.check_range(0, source.len);
        source.owner().inspect(|scratch| scratch.check_readable());
        self.owner().inspect(|scratch| scratch.check_writable());
        match (self.contiguous(), source.contiguous()) {
            // SAFETY: a contiguous buffer is valid for its length, and the source is no longer.
            (Some(into), _) => unsafe { source.read(0, into, source.len) },
            // SAFETY: a contiguous buffer is valid for its length.
            (None, Some(from)) => unsafe { self.write(0, from, source.len) },
            (None, None) if self.is_unbacked() || source.is_unbacked() => {}
            (None, None) => convertor::relay(source, self),
        }
    }
}
