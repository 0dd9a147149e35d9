//! What `ofi` says on the wire. Every packet is one libfabric message, and begins with a [`Header`].
//!
//! ```text
//!   eager                   rendezvous
//!   WHOLE + data  ──▶       NOTICE    ──▶   "I have a message"
//!                           ◀──  PULL       "it has matched: send this piece, with this tag"
//!                           a piece   ──▶   bare data, with no header
//! ```

use glass_btl::ProcessName;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::signing::Note;
use crate::Envelope;

// The kinds of packet have the numbers of `soft`'s, by which traces know them.
/// A short message, with its data.
pub const WHOLE: u8 = 0x80;
/// Any other message. Its data stays with the sender.
pub const NOTICE: u8 = 0x81;
/// The notice with this `sequence` has matched. A [`Pull`] follows.
pub const PULL: u8 = 0x82;
/// A piece is on its way. Only a tool that reads the header's `note` needs to be told.
pub const DATA: u8 = 0x83;
/// The sender wants the notice with this `sequence` back.
pub const RECALL: u8 = 0x84;
/// That notice was still unmatched, and has been thrown away.
pub const RECALLED: u8 = 0x85;
/// Short messages that took up `len` bytes have been received.
pub const ROOM: u8 = 0x86;

pub const HEADER: usize = size_of::<Header>();
/// The longest packet that is not a message.
pub const CONTROL: usize = HEADER + size_of::<Pull>();

/// A kind of packet leaves the fields that it does not need at 0.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Header {
    pub context: u64,
    pub source: u32,
    pub tag: i32,
    /// The length of the message.
    pub len: u64,
    /// The process that sent the packet.
    pub job: u64,
    pub rank: u32,
    /// How many messages it had sent to this receiver before.
    pub sequence: u32,
    pub kind: u8,
    /// 1 if the sender must pack the data, and so wants to be asked for short pieces.
    pub has_gaps: u8,
    pub note: Note,
}

/// Asks for `len` bytes from `offset` on, of the `wanted` that fit in the receive's buffer.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Pull {
    pub offset: u64,
    pub len: u64,
    pub wanted: u64,
    /// The receive for this piece has been posted, with this tag.
    pub tag: u64,
}

impl Header {
    pub fn new(kind: u8, sequence: u32) -> Header {
        Header { kind, sequence, ..Header::default() }
    }

    pub fn envelope(&self) -> Envelope {
        Envelope { context: self.context, source: self.source, tag: self.tag }
    }

    pub fn sender(&self) -> ProcessName {
        ProcessName { job: self.job, rank: self.rank.into() }
    }
}
