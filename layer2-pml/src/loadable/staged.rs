//! Only contiguous bytes cross the boundary, so a buffer with gaps crosses as a packed copy.

use glass_runtime::loadable::abi::Bytes;

use super::abi;
use crate::{Buffer, Status};

/// A buffer, and contiguous memory that stands for it. Without gaps, the two are the same.
pub struct Staged {
    flat: Buffer,
    /// The original, if it has gaps.
    scattered: Option<Buffer>,
    is_send: bool,
}

impl Staged {
    /// Finds the memory, and copies nothing yet.
    pub fn new(buffer: &Buffer) -> Staged {
        Staged::try_new(buffer).expect("out of memory for a packed copy")
    }

    /// [`Staged::new`], or `None` if there is no memory for the copy.
    pub fn try_new(buffer: &Buffer) -> Option<Staged> {
        let scattered = buffer.contiguous().is_none().then(|| buffer.clone());
        let flat =
            if scattered.is_some() { Buffer::try_scratch(buffer.len())? } else { buffer.clone() };
        Some(Staged { flat, scattered, is_send: false })
    }

    pub(super) fn for_send(buffer: &Buffer) -> Staged {
        let staged = Staged { is_send: true, ..Staged::new(buffer) };
        staged.pack();
        staged
    }

    /// Where the contiguous memory starts, and its length.
    pub fn memory(&self) -> (*mut u8, usize) {
        (self.flat.contiguous().expect("it was made contiguous"), self.flat.len())
    }

    pub(super) fn bytes(&self) -> Bytes {
        let (start, len) = self.memory();
        Bytes { start, len }
    }

    /// Brings the contiguous memory up to date.
    pub fn pack(&self) {
        self.scattered.iter().for_each(|original| self.flat.copy_from(original));
    }

    /// Brings the first `len` bytes of the original up to date.
    pub fn unpack(&self, len: usize) {
        self.scattered.iter().for_each(|original| original.copy_from(&self.flat.slice(0..len)));
    }

    /// The request that used it has ended like this.
    pub(super) fn finish(&self, raw: abi::Status) -> Status {
        if self.is_send {
            return Status { cancelled: raw.cancelled, ..Status::default() };
        }
        let status = raw.within(self.flat.len());
        self.unpack(status.bytes_received);
        status
    }
}
