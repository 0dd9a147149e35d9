//! Buffers that know what they should hold when a call is over.
#![allow(unsafe_code)]

use glass_pml::{Buffer, Datatype, Primitive};

const GAP: u8 = 0xEE;

/// The buffers of one call on all ranks. Some, at random, have gaps.
pub struct Memory {
    random: fastrand::Rng,
    /// Three bytes in every five.
    gappy: Datatype,
    /// Each whole allocation, and the bytes that it should start with.
    expected: Vec<(Buffer, Vec<u8>)>,
}

impl Memory {
    pub fn new(seed: u64) -> Memory {
        let triple = Datatype::predefined(Primitive::U8).contiguous(3).unwrap();
        let gappy = triple.resized(0, 5).unwrap();
        Memory { random: fastrand::Rng::with_seed(seed), gappy, expected: Vec::new() }
    }

    /// A buffer that holds `bytes` and must keep them.
    pub fn constant(&mut self, bytes: &[u8]) -> Buffer {
        self.changing(bytes, bytes)
    }

    /// A buffer that must come to hold `after`.
    pub fn result(&mut self, after: &[u8]) -> Buffer {
        self.changing(&vec![GAP; after.len()], after)
    }

    /// A buffer that holds `before`, and must come to start with `after`.
    pub fn changing(&mut self, before: &[u8], after: &[u8]) -> Buffer {
        let has_gaps = self.random.u8(..4) == 0;
        let lay_out = |bytes: &[u8]| match has_gaps {
            false => bytes.to_vec(),
            true => bytes.chunks(3).collect::<Vec<_>>().join(&[GAP, GAP][..]),
        };
        let allocation = Buffer::from_bytes(&[lay_out(before), vec![GAP; 8]].concat());
        let mut expected = lay_out(after);
        if after.len() == before.len() {
            expected.extend([GAP; 8]);
        }
        self.expected.push((allocation.clone(), expected));
        if !has_gaps {
            return allocation.slice(0..before.len());
        }
        let (start, count) = (allocation.contiguous().unwrap(), before.len().div_ceil(3));
        // SAFETY: the allocation covers `count` elements, and `self` keeps it until the call is over.
        unsafe { Buffer::from_raw(start, count, &self.gappy) }.slice(0..before.len())
    }

    /// Is every result right, and every input and gap untouched?
    pub fn is_as_expected(&self) -> bool {
        self.expected.iter().all(|(allocation, bytes)| allocation.to_vec().starts_with(bytes))
    }
}
