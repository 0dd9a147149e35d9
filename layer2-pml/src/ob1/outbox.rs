//! Fragments that wait their turn: replies, and whatever a full BTL refused.

use glass_bml::Bml;
use glass_btl::{Fragment, MAX_HEADER, Payload, Peer, Result, Sent};
use zerocopy::{Immutable, IntoBytes};

use super::header::EAGER;
use super::{Engine, Stage};
use crate::Request;

/// A fragment to send. An eager one takes its payload from its request's buffer.
pub(super) struct Outgoing {
    tag: u8,
    header: [u8; MAX_HEADER],
    header_len: usize,
    completes: Option<Request>,
}

impl Outgoing {
    pub fn new<H: IntoBytes + Immutable>(tag: u8, header: H) -> Outgoing {
        let (mut bytes, header_len) = ([0; MAX_HEADER], size_of::<H>());
        bytes[..header_len].copy_from_slice(header.as_bytes());
        Outgoing { tag, header: bytes, header_len, completes: None }
    }

    /// `request`, which is [`Stage::Leaving`], completes when this fragment has left.
    pub fn completing(self, request: Request) -> Outgoing {
        Outgoing { completes: Some(request), ..self }
    }
}

impl Engine {
    pub(super) fn queue(&mut self, to: Peer, outgoing: Outgoing) {
        self.peers.with_work(to).outbox.push_back(outgoing);
    }

    /// Sends all that the BTLs will take. Did anything move?
    pub(super) fn flush(&mut self, bml: &mut Bml) -> Result<bool> {
        let mut moved = false;
        for position in 0..self.peers.busy.len() {
            let peer = self.peers.busy[position];
            if !self.peers.get(peer).unflushed.is_empty() && bml.is_flushed(peer) {
                while let Some(request) = self.peers.get(peer).unflushed.pop() {
                    self.left(peer, request, Sent::Done);
                }
                moved = true;
            }
            // Envelopes and replies go first, so that they never wait behind bulk data.
            while self.send_from_outbox(bml, peer)? {
                moved = true;
            }
            moved |= self.stream(bml, peer)?;
        }
        self.peers.forget_idle();
        Ok(moved)
    }

    fn send_from_outbox(&mut self, bml: &mut Bml, to: Peer) -> Result<bool> {
        let outbox = &mut self.peers.get(to).outbox;
        let Some(next) = outbox.front() else { return Ok(false) };
        let (tag, header) = (next.tag, &next.header[..next.header_len]);
        let mut send = |payload: Payload| bml.send(to, Fragment { tag, header, payload });
        let sent = match next.completes.and_then(|request| self.requests.active(request)) {
            Some(eager) if tag == EAGER => eager.buffer.lend(0..eager.buffer.len(), send)?,
            _ => send(Payload::Bytes(&[]))?,
        };
        if sent == Sent::Full {
            return Ok(false);
        }
        if let Some(request) = outbox.pop_front().and_then(|gone| gone.completes) {
            self.left(to, request, sent);
        }
        Ok(true)
    }

    /// A BTL has taken a request's last fragment. If it has only buffered it, the request stays
    /// open: a rank that went off to compute would leave its peer waiting for those bytes.
    pub(super) fn left(&mut self, to: Peer, request: Request, sent: Sent) {
        if sent == Sent::Buffered {
            self.peers.with_work(to).unflushed.push(request);
        } else if let Some(Stage::Leaving(status)) =
            self.requests.active(request).map(|it| it.stage)
        {
            self.requests.complete(request, status);
        }
    }
}
