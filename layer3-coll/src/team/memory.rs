//! What an algorithm does without a message: in its own memory, or in memory that the ranks share.

use glass_pml::Buffer;

use crate::{Failure, Reduction, Team};

impl Team<'_> {
    /// Memory for the algorithm's own use.
    ///
    /// If there is not so much, the call fails, and the buffer has a length but no memory. Copying,
    /// combining, sending and receiving do nothing with it, so the algorithm can carry on.
    #[inline]
    pub fn scratch(&self, len: usize) -> Buffer {
        self.pml.scratch(len).unwrap_or_else(|| {
            self.fail(Failure::NoMemory { bytes: len });
            Buffer::unbacked(len)
        })
    }

    /// Scratch memory that holds the bytes of `data`.
    pub(crate) fn copy_of(&self, data: &Buffer) -> Buffer {
        let copy = self.scratch(data.len());
        copy.copy_from(data);
        copy
    }

    /// Moves data within this rank. As with a message, the call fails if the lengths differ.
    #[inline]
    pub fn copy(&self, data: &Buffer, into: &Buffer) {
        if data.len() == into.len() {
            return into.copy_from(data);
        }
        self.fail(Failure::Truncated { from: self.rank(), sent: data.len(), room: into.len() });
    }

    /// [`Reduction::combine`], with the temporary that it may need taken from [`Team::scratch`].
    #[inline]
    pub(crate) fn combine(&self, op: &Reduction, left: &Buffer, right: &Buffer, result: &Buffer) {
        match op.overwrites_right() && left.contiguous() == result.contiguous() {
            true => op.combine(&self.copy_of(left), right, result),
            false => op.combine(left, right, result),
        }
    }
}
