//! external32, the standard's portable representation: big-endian, with fixed sizes.

use super::{Datatype, Primitive};

/// Whether `long double` is the x87's 80-bit format. Elsewhere it is already IEEE quadruple.
const X87: bool = cfg!(target_arch = "x86_64");

impl Primitive {
    /// The bytes that one element takes in external32.
    pub(super) fn external_size(self) -> usize {
        match (self, self.halves()) {
            (_, Some((first, second))) => first.external_size() + second.external_size(),
            (Primitive::Long | Primitive::UnsignedLong, _) => 4,
            (Primitive::WideChar, _) => 2,
            _ => self.size(),
        }
    }
}

impl Datatype {
    /// The bytes that one element takes in external32: never more than [`Datatype::size`].
    pub fn external32_size(&self) -> usize {
        self.0.signature.totals().external_size
    }

    /// Converts whole elements from the packed stream to external32. A `long` or a `wchar_t` that
    /// is too large for its external size loses its high bytes, as the standard advises.
    ///
    /// # Panics
    /// If `external` is too short for the elements in `packed`.
    pub fn to_external32(&self, mut packed: &[u8], mut external: &mut [u8]) {
        self.for_each_number(packed.len(), |kind| {
            let from = packed.split_off(..kind.size()).expect("whole elements");
            let into = external.split_off_mut(..kind.external_size()).expect("room for them");
            let mut value = read_little_endian(from.iter());
            if X87 && kind == Primitive::LongDouble {
                value = x87_to_quadruple(value);
            }
            into.copy_from_slice(&value.to_be_bytes()[16 - into.len()..]);
        });
    }

    /// The reverse of [`Datatype::to_external32`]: fills `packed` with whole elements.
    ///
    /// # Panics
    /// If `external` is too short for the elements in `packed`.
    pub fn from_external32(&self, mut external: &[u8], mut packed: &mut [u8]) {
        self.for_each_number(packed.len(), |kind| {
            let from = external.split_off(..kind.external_size()).expect("enough elements");
            let into = packed.split_off_mut(..kind.size()).expect("whole elements");
            let value = match (kind, read_little_endian(from.iter().rev())) {
                (Primitive::Long, value) => value as i32 as u128,
                (Primitive::LongDouble, value) if X87 => quadruple_to_x87(value),
                (_, value) => value,
            };
            into.copy_from_slice(&value.to_le_bytes()[..into.len()]);
        });
    }

    /// Calls `visit` with the kind of each number in the whole elements of `len` packed bytes.
    fn for_each_number(&self, len: usize, mut visit: impl FnMut(Primitive)) {
        let elements = len.checked_div(self.size()).unwrap_or(0);
        self.0.signature.repeated(elements).for_each(&mut |primitive, count| match primitive
            .halves()
        {
            Some((first, second)) => (0..count).flat_map(|_| [first, second]).for_each(&mut visit),
            None => (0..count).for_each(|_| visit(primitive)),
        });
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "external32 expects a little-endian host");

fn read_little_endian<'a>(bytes: impl DoubleEndedIterator<Item = &'a u8>) -> u128 {
    bytes.rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

// Both formats have a sign and the same 15-bit exponent. The x87 then stores the leading bit and
// 63 more; quadruple precision implies the leading bit and stores 112 more.
const EXPONENT: u128 = 0x7fff;
const LEADING_BIT: u128 = 1 << 63;
const EXTRA_BITS: u32 = 112 - 63;

fn x87_to_quadruple(x87: u128) -> u128 {
    let sign_and_exponent = (x87 >> 64) & 0xffff;
    sign_and_exponent << 112 | (x87 & (LEADING_BIT - 1)) << EXTRA_BITS
}

fn quadruple_to_x87(quadruple: u128) -> u128 {
    let (kept, dropped) = (quadruple >> EXTRA_BITS, quadruple & ((1 << EXTRA_BITS) - 1));
    let half = 1 << (EXTRA_BITS - 1);
    let rounded = if (kept >> 63) & EXPONENT == EXPONENT {
        // A NaN whose payload is dropped must not become infinity.
        kept | u128::from(dropped != 0)
    } else {
        // To nearest, ties to even. A carry runs on into the exponent, which is right.
        kept + u128::from(dropped > half || (dropped == half && kept & 1 == 1))
    };
    let sign_and_exponent = rounded >> 63;
    let leading = if sign_and_exponent & EXPONENT == 0 { 0 } else { LEADING_BIT };
    sign_and_exponent << 64 | leading | rounded & (LEADING_BIT - 1)
}
