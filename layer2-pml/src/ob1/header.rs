//! What `ob1` says on the wire. A fragment's tag tells which header it carries.
//!
//! ```text
//!   eager                   rendezvous
//!   EAGER + data  ──▶       RENDEZVOUS     ──▶   "I have a message"
//!                           ◀──  CLEAR_TO_SEND   "it has matched"
//!                           DATA + piece   ──▶
//!                           DATA + piece   ──▶
//! ```

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Envelope;

/// [`Match`], then the whole message.
pub const EAGER: u8 = 1;
/// [`Rendezvous`].
pub const RENDEZVOUS: u8 = 2;
/// [`ClearToSend`].
pub const CLEAR_TO_SEND: u8 = 3;
/// [`Data`], then a piece of the message.
pub const DATA: u8 = 4;
/// A `u64`: so many bytes of eager messages have been received, and as many more may come.
pub const CREDIT: u8 = 5;
/// A send's number: the receiver has fetched the data itself.
pub const FETCHED: u8 = 6;
/// A `u32`: the sender wants the message with this sequence number back.
pub const CANCEL: u8 = 7;
/// A send's number: its message was withdrawn unmatched.
pub const CANCELLED: u8 = 8;

/// The envelope, and the message's place among all those from this sender to this receiver.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C, packed(4))]
pub struct Match {
    pub context: u64,
    pub source: u32,
    pub tag: i32,
    pub sequence: u32,
}

impl Match {
    #[inline]
    pub fn new(Envelope { context, source, tag }: Envelope, sequence: u32) -> Match {
        Match { context, source, tag, sequence }
    }

    #[inline]
    pub fn envelope(&self) -> Envelope {
        Envelope { context: self.context, source: self.source, tag: self.tag }
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C, packed(4))]
pub struct Rendezvous {
    pub head: Match,
    pub offer: Offer,
}

/// A message that is still with its sender.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Offer {
    pub len: u64,
    /// The sender's number for its request.
    pub send: u64,
    /// Where the bytes lie in the sender's memory, or 0 if they lie apart.
    pub address: u64,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct ClearToSend {
    pub send: u64,
    /// The receiver's number for its request.
    pub receive: u64,
    /// How much fits in the receiver's buffer.
    pub len: u64,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Data {
    pub receive: u64,
    /// Pieces may arrive in any order, so each says where it goes.
    pub offset: u64,
}
