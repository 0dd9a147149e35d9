//! The Byte Transfer Layer's interface: everything that a transport must do.
//!
//! A BTL moves *fragments*: a tag, a short header and a payload. It knows nothing of MPI. Each
//! fragment that it accepts arrives once and whole, but not necessarily in order.
//!
//! | When | Call |
//! |---|---|
//! | `MPI_Init` | the component opens the BTL, and its [`address`](Btl::address) is published |
//! | first message to a peer | [`reach`](Btl::reach), with the address that the peer published |
//! | every fragment | [`send`](Btl::send) here, then [`progress`](Btl::progress) there |
//! | nothing to do | [`arm`](Btl::arm), a sleep in the kernel, [`disarm`](Btl::disarm) |
//! | `MPI_Finalize` | the BTL is dropped |

use crate::{Limits, Peer, Result, Sleep};

/// The longest header that a fragment may have.
pub const MAX_HEADER: usize = 56;

/// A transport. No method may block.
// ANCHOR: trait
pub trait Btl {
    /// What this transport can do, as data.
    fn limits(&self) -> Limits;

    /// What a peer must know in order to reach this rank.
    fn address(&self) -> Vec<u8>;

    /// Can fragments go to `peer`, which published `address`? It is asked once, and connects nothing.
    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool;

    /// Takes the whole fragment or none of it. Its bytes are good only during the call.
    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent>;

    /// Hands arrived fragments to `inbox` and pushes buffered bytes on. Did anything move?
    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool>;

    /// The rank is about to sleep. Has `sleep` end when a fragment arrives, when buffered bytes can
    /// move, and when there is room for a fragment that was refused.
    fn arm(&mut self, sleep: &mut Sleep) -> Result<()>;
    // ANCHOR_END: trait

    /// The rank is awake again.
    fn disarm(&mut self) {}

    /// Has everything [buffered](Sent::Buffered) for `peer` left this process? It is also asked
    /// about peers that have been sent nothing.
    fn is_flushed(&self, _peer: Peer) -> bool {
        true
    }

    /// Copies from `address` in a peer's memory without its help, if this transport can. One that can
    /// must deliver in order, and have delivered all that was sent when `progress` finds nothing.
    fn get(&mut self, _from: Peer, _address: u64, _into: &mut [u8]) -> bool {
        false
    }

    /// Ends `peer`'s sleep after a store to memory that we share with it. Only a BTL whose limits
    /// say `shared_memory` is asked.
    fn wake(&mut self, _peer: Peer) -> Result<()> {
        Ok(())
    }
}

/// The unit that a BTL moves.
// ANCHOR: fragment
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    /// Tells the receiving side what kind of header follows. This is not the MPI tag.
    pub tag: u8,
    /// At most [`MAX_HEADER`] bytes.
    pub header: &'a [u8],
    /// At most [`Limits::max_payload`] bytes.
    pub payload: Payload<'a>,
}
// ANCHOR_END: fragment

/// A fragment's data, still where the user put it, so that the BTL's copy is the only one.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    /// Bytes that lie side by side.
    Bytes(&'a [u8]),
    /// This many bytes that lie apart, and the function that gathers them into a slice as long.
    Scattered(usize, &'a dyn Fn(&mut [u8])),
}

impl Payload<'_> {
    /// How many bytes there are.
    #[inline]
    pub fn len(&self) -> usize {
        match *self {
            Payload::Bytes(bytes) => bytes.len(),
            Payload::Scattered(len, _) => len,
        }
    }

    /// Are there none?
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `into`, which must be exactly as long as the payload.
    #[inline]
    pub fn copy_to(&self, into: &mut [u8]) {
        match self {
            Payload::Bytes(bytes) => into.copy_from_slice(bytes),
            Payload::Scattered(_, pack) => pack(into),
        }
    }

    /// A copy of the bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len()];
        self.copy_to(&mut bytes);
        bytes
    }
}

/// What became of a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Sent {
    /// It will arrive with no more help from this rank.
    Done,
    /// The BTL has a copy, which [`Btl::progress`] pushes on until [`Btl::is_flushed`].
    Buffered,
    /// There is no room. Nothing was taken: try again after [`Btl::progress`].
    Full,
}

/// Where a BTL puts what arrives. The layer above implements it, and dispatches on the tag.
pub trait Inbox {
    /// A whole fragment has arrived. The slices are good only during the call.
    fn deliver(&mut self, from: Peer, tag: u8, header: &[u8], payload: &[u8]);

    /// Where a payload of `len` bytes will end up, if that is known from its header. A BTL that
    /// fills the slice, perhaps over several calls, saves a copy, and then calls
    /// [`Inbox::deliver_in_place`] instead of `deliver`.
    fn destination(
        &mut self,
        _from: Peer,
        _tag: u8,
        _header: &[u8],
        _len: usize,
    ) -> Option<&mut [u8]> {
        None
    }

    /// The whole [`Inbox::destination`] has been filled.
    fn deliver_in_place(&mut self, _from: Peer, _tag: u8, _header: &[u8], _len: usize) {}

    /// A hint that further fragments may as well wait for the next call: they would only be copied
    /// into a queue. Ask only after a delivery.
    fn is_satisfied(&self) -> bool {
        false
    }
}

/// A fragment that owns its bytes, for transports and tests that keep fragments in a queue.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parcel {
    /// The sender.
    pub from: Peer,
    /// As in [`Fragment`].
    pub tag: u8,
    /// As in [`Fragment`].
    pub header: Vec<u8>,
    /// As in [`Fragment`].
    pub payload: Vec<u8>,
}

impl Parcel {
    /// Copies a fragment.
    pub fn new(from: Peer, fragment: Fragment) -> Parcel {
        let Fragment { tag, header, payload } = fragment;
        Parcel { from, tag, header: header.to_vec(), payload: payload.to_vec() }
    }

    /// The fragment that it holds.
    pub fn fragment(&self) -> Fragment<'_> {
        Fragment { tag: self.tag, header: &self.header, payload: Payload::Bytes(&self.payload) }
    }

    /// Hands it to `inbox`.
    pub fn deliver_to(&self, inbox: &mut dyn Inbox) {
        inbox.deliver(self.from, self.tag, &self.header, &self.payload);
    }
}

/// The simplest inbox keeps everything.
impl Inbox for Vec<Parcel> {
    fn deliver(&mut self, from: Peer, tag: u8, header: &[u8], payload: &[u8]) {
        self.push(Parcel { from, tag, header: header.into(), payload: payload.into() });
    }
}
