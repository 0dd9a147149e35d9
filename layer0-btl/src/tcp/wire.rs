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
    pub header_len: u16,
    pub tag: u8,
    kind: u8,
}
// ANCHOR_END: prefix

const PLAIN: u8 = 0;
const WANTS_ACK: u8 = 1;
const LAST: u8 = 2;

impl Prefix {
    /// The last frame. A connection that ends without it has a dead process behind it.
    pub const GOODBYE: Prefix = Prefix { payload_len: 0, header_len: 0, tag: 0, kind: LAST };

    pub fn of(fragment: &Fragment, wants_ack: bool) -> Prefix {
        let (payload_len, header_len) =
            (fragment.payload.len() as u32, fragment.header.len() as u16);
        Prefix {
            payload_len,
            header_len,

            tag: fragment.tag,
            kind: if wants_ack { WANTS_ACK } else { PLAIN },
        }
    }

    /// Is the sender in a burst? See `burst.rs`.
    pub fn wants_ack(&self) -> bool {
        self.kind == WANTS_ACK
    }

    pub fn is_valid(&self) -> bool {
        matches!(self.kind, PLAIN | WANTS_ACK)
            && usize::from(self.header_len) <= MAX_HEADER
            && self.payload_len as usize <= MAX_PAYLOAD
    }
}
