//! Lets a tool add a few bytes to each packet, as `--profile` does to say which call caused it.
//!
//! Tools do that by standing in front of a BTL, and `ofi` sends through none. So they get a BTL that
//! goes nowhere, and whatever header they give it travels in the packet's [`Note`].

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::{Btl, Fragment, Inbox, Limits, Parcel, Payload, Peer, Result, Sent, Sleep};
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// The tag and the header of a fragment that was empty before the tool saw it.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Note {
    tag: u8,
    len: u8,
    header: [u8; 12],
}

/// A tool, in front of its BTL.
pub struct Signer {
    tool: Box<dyn Btl>,
    latest: Rc<Cell<(Peer, Note)>>,
}

/// It keeps the latest note that was sent, and delivers the latest that it was given.
struct Nowhere(Rc<Cell<(Peer, Note)>>);

impl Signer {
    pub fn new(wrap: &dyn Fn(Box<dyn Btl>) -> Box<dyn Btl>) -> Signer {
        let latest = Rc::new(Cell::new((Peer(0), Note::default())));
        Signer { tool: wrap(Box::new(Nowhere(latest.clone()))), latest }
    }

    /// The note for a packet that is about to be queued.
    pub fn sign(&mut self, to: Peer) -> Result<Note> {
        // Tag 0 is the tool's own.
        let empty = Fragment { tag: 1, header: &[], payload: Payload::Bytes(&[]) };
        self.tool.send(to, empty).map(|_| self.latest.get().1)
    }

    /// The provider has taken all that was queued for this peer.
    pub fn flushed(&self, to: Peer) {
        self.tool.is_flushed(to);
    }

    /// Shows the tool a packet's note, just ahead of the events that the packet causes.
    pub fn show(&mut self, from: Peer, note: Note) -> Result<()> {
        self.latest.set((from, note));
        self.tool.progress(&mut Vec::<Parcel>::new()).map(drop)
    }
}

impl Btl for Nowhere {
    fn limits(&self) -> Limits {
        Limits::named("ofi")
    }

    fn address(&self) -> Vec<u8> {
        Vec::new()
    }

    fn reach(&mut self, _: Peer, _: &[u8]) -> bool {
        true
    }

    fn send(&mut self, to: Peer, Fragment { tag, header, .. }: Fragment) -> Result<Sent> {
        let mut note = Note { tag, len: header.len() as u8, ..Note::default() };
        note.header[..header.len()].copy_from_slice(header);
        self.0.set((to, note));
        Ok(Sent::Buffered)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let (from, Note { tag, len, header }) = self.0.get();
        inbox.deliver(from, tag, header.get(..len.into()).unwrap_or_default(), &[]);
        Ok(true)
    }

    fn arm(&mut self, _: &mut Sleep) -> Result<()> {
        Ok(())
    }
}
