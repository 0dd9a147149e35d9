//! The bytes on a connection. TCP keeps no boundaries, so each frame starts with its lengths.
//!
//! ```text
//!   from the side that dialled:   Hello      then   Prefix | header | payload   ...   Prefix::GOODBYE
//!   from the side that listened:  ACCEPTED   then the same
//! ```

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::limits::MAX_PAYLOAD;
use crate::{Fragment, MAX_HEADER, ProcessName};

pub(super) type Secret = [u8; 16];

/// As one number, so that the time taken says nothing about which bytes were right.
pub(super) fn is_same_secret(shown: &[u8], secret: Secret) -> bool {
    shown.try_into().ok().map(u128::from_ne_bytes) == Some(u128::from_ne_bytes(secret))
}

/// Who is calling, and the proof that it has read the listener's modex entry.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Hello {
    pub secret: Secret,
    pub caller: ProcessName,
}

/// The answer to a [`Hello`] that has the right secret.
pub(super) const ACCEPTED: u8 = 0xac;

// ANCHOR: prefix
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Prefix {
    pub payload_len: u32,
    pub header_len: u8,
    /// Bytes between the header and the payload.
    padding: u8,
    pub tag: u8,
    kind: u8,
}
// ANCHOR_END: prefix

pub(super) const CACHE_LINE: usize = 64;

const PLAIN: u8 = 0;
const WANTS_ACK: u8 = 1;
const LAST: u8 = 2;

impl Prefix {
    /// The last frame. A connection that ends without it has a dead process behind it.
    pub const GOODBYE: Prefix =
        Prefix { payload_len: 0, header_len: 0, padding: 0, tag: 0, kind: LAST };

    pub fn of(fragment: &Fragment, wants_ack: bool) -> Prefix {
        let (payload_len, header_len) =
            (fragment.payload.len() as u32, fragment.header.len() as u8);
        Prefix {
            payload_len,
            header_len,
            padding: 0,
            tag: fragment.tag,
            kind: if wants_ack { WANTS_ACK } else { PLAIN },
        }
    }

    /// Puts the payload at the same place in a cache line of the frame as it has in memory. The kernel
    /// copies it up to three times slower if the two differ by a few bytes.
    pub fn aligned_with(self, payload: &[u8]) -> Prefix {
        let head = size_of::<Prefix>() + usize::from(self.header_len);
        Prefix { padding: (payload.as_ptr().addr().wrapping_sub(head) % CACHE_LINE) as u8, ..self }
    }

    /// The bytes from the end of this prefix to the payload.
    pub fn padded_header_len(&self) -> usize {
        usize::from(self.header_len) + usize::from(self.padding)
    }

    /// Is the sender in a burst? See `burst.rs`.
    pub fn wants_ack(&self) -> bool {
        self.kind == WANTS_ACK
    }

    pub fn is_valid(&self) -> bool {
        matches!(self.kind, PLAIN | WANTS_ACK)
            && usize::from(self.header_len) <= MAX_HEADER
            && usize::from(self.padding) < CACHE_LINE
            && self.payload_len as usize <= MAX_PAYLOAD
    }
}
