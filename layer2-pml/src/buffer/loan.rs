//! Lending a [`Buffer`]'s bytes to a BTL as a slice, so that the BTL's copy is the only one.
//!
//! Rust lets nobody write behind a slice, and a clone of the buffer could. For the program's memory
//! the maker of the buffer vouches. Scratch memory comes from safe code, so it is locked as a
//! `RefCell` is: a clone that touches it during the loan panics.

use std::ops::Range;
use std::slice;

use glass_btl::Payload;

use super::Buffer;

impl Buffer {
    /// Calls `send` with a range of this buffer as a fragment's payload.
    #[inline]
    pub(crate) fn lend<T>(&self, bytes: Range<usize>, send: impl FnOnce(Payload) -> T) -> T {
        self.check_range(bytes.start, bytes.len());
        let _reading = self.owner().map(|scratch| scratch.read());
        let pack;
        send(match self.contiguous() {
            _ if bytes.is_empty() => Payload::Bytes(&[]),
            // SAFETY: the range lies inside the buffer, and nobody writes to it during the loan.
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
    pub(crate) fn lend_mut(&self, bytes: Range<usize>) -> Option<Loan> {
        self.contiguous().filter(|_| !bytes.is_empty() && bytes.end <= self.len())?;
        self.owner().inspect(|scratch| scratch.start_writing());
        Some(Loan(self.slice(bytes)))
    }
}

/// The sole use of some contiguous bytes, until it is dropped.
pub(crate) struct Loan(Buffer);

impl Loan {
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the buffer is contiguous and not empty, and nobody else uses it during the loan.
        unsafe { slice::from_raw_parts_mut(self.0.start, self.0.len) }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.owner().inspect(|scratch| scratch.stop_writing());
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    #[should_panic = "lent to a transport"]
    fn a_clone_cannot_write_what_is_being_sent() {
        let buffer = Buffer::from_bytes(&[1, 2, 3]);
        buffer.lend(0..3, |_| buffer.slice(1..2).unpack(0, &[9]));
    }

    #[test]
    #[should_panic = "lent to a transport"]
    fn a_clone_cannot_be_copied_to_while_it_is_being_sent() {
        let buffer = Buffer::from_bytes(&[1, 2, 3]);
        buffer.lend(0..3, |_| buffer.clone().copy_from(&Buffer::from_bytes(&[9])));
    }

    #[test]
    #[should_panic = "lent to a transport"]
    fn a_clone_cannot_be_copied_from_while_it_is_being_filled() {
        let buffer = Buffer::from_bytes(&[1, 2, 3]);
        let _loan = buffer.lend_mut(0..3);
        Buffer::scratch(3).copy_from(&buffer);
    }

    #[test]
    fn a_loan_allows_reading_beside_a_send_and_anything_afterwards() {
        let buffer = Buffer::from_bytes(&[1, 2, 3]);
        buffer.lend(0..3, |payload| assert_eq!(payload.to_vec(), buffer.to_vec()));
        buffer.lend_mut(1..2).unwrap().bytes().fill(8);
        buffer.unpack(2, &[9]);
        assert_eq!(buffer.to_vec(), [1, 8, 9]);
    }
}
