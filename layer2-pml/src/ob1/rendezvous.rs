//! Rendezvous: the envelope goes first, and the data follows in pieces once it has somewhere to go.
//!
//! The pieces make a pipeline. While the receiver copies one out, the sender copies the next in.

use glass_bml::Bml;
use glass_btl::{Event, Fragment, Peer, Result, Sent};
use zerocopy::IntoBytes;

use super::header::*;
use super::inbox::{Delivery, Violation};
use super::outbox::Outgoing;
use super::{Engine, Stage, Transfer};
use crate::{Buffer, Request, Status};

/// After this many pieces to one peer, arrivals and other peers get a turn.
const PIECES_PER_TURN: usize = 4;

impl Engine {
    /// Step 1, at the sender: offer the message.
    #[inline(never)]
    // ANCHOR: offer
    pub(super) fn offer(
        &mut self,
        bml: &mut Bml,
        to: Peer,
        head: Match,
        data: &Buffer,
    ) -> Result<Request> {
        let stage = Stage::Offered { to, sequence: head.sequence };
        let request = self.requests.start(Transfer { buffer: data.clone(), stage });
        let address = data.contiguous().map_or(0, |start| start as u64);
        let offer = Offer { len: data.len() as u64, send: request.0, address };
        self.queue(to, Outgoing::new(RENDEZVOUS, Rendezvous { head, offer }));
        self.flush(bml)?;
        Ok(request)
    }
    // ANCHOR_END: offer

    /// Step 2, at the receiver: the offer has matched, so ask for as much as fits.
    #[inline(never)]
    // ANCHOR: accept_offer
    pub(super) fn accept_offer(
        &mut self,
        request: Request,
        from: Peer,
        offer: Offer,
        status: Status,
    ) {
        let len = status.bytes_received as u64;
        self.set_stage(request, Stage::Receiving { from, status, received: 0 });
        let reply = ClearToSend { send: offer.send, receive: request.0, len };
        let reply = Outgoing::new(CLEAR_TO_SEND, reply);
        if len == 0 {
            return self.finish_with(request, status, from, reply);
        }
        self.remember_fetchable(request, offer);
        self.queue(from, reply);
    }
    // ANCHOR_END: accept_offer

    /// Step 3, at the sender: the receiver is ready.
    pub(super) fn cleared_to_send(
        &mut self,
        from: Peer,
        reply: ClearToSend,
    ) -> Result<(), Violation> {
        let (request, len) = (Request(reply.send), reply.len as usize);
        let send =
            self.requests.active(request).ok_or("it accepted a message that was not offered")?;
        let Stage::Offered { to, sequence } = send.stage else {
            return Err("it accepted a message twice");
        };
        if to != from || len > send.buffer.len() {
            return Err("it accepted other than what was offered");
        }
        self.runtime.events.emit(|| Event::Cleared { to, sequence, bytes: len });
        if len == 0 {
            self.requests.complete(request, Status::default());
        } else {
            send.stage = Stage::Streaming { to: from, receive: reply.receive, sent: 0, len };
            self.peers.with_work(from).streams.push_back(request);
        }
        Ok(())
    }

    /// Step 4, at the sender: send pieces, each on the BTL that the BML picks. Did any go?
    // ANCHOR: stream
    pub(super) fn stream(&mut self, bml: &mut Bml, to: Peer) -> Result<bool> {
        for pieces in 0..PIECES_PER_TURN {
            let Some(&request) = self.peers.get(to).streams.front() else { return Ok(pieces > 0) };
            let Some(Transfer { buffer, stage: Stage::Streaming { receive, sent, len, .. } }) =
                self.requests.active(request)
            else {
                // Its receiver has fetched it.
                self.peers.get(to).streams.pop_front();
                continue;
            };
            let stripe = bml.endpoint(to)?.next_stripe(*sent..*len);
            let header = Data { receive: *receive, offset: *sent as u64 };
            let outcome = buffer.lend(*sent..*sent + stripe.len, |payload| {
                let fragment = Fragment { tag: DATA, header: header.as_bytes(), payload };
                bml.send_stripe(to, stripe, fragment)
            })?;
            if outcome == Sent::Full {
                return Ok(pieces > 0);
            }
            *sent += stripe.len;
            if sent == len {
                self.peers.get(to).streams.pop_front();
                self.set_stage(request, Stage::Leaving(Status::default()));
                // An earlier piece may still be buffered in another BTL.
                self.left(to, request, if bml.is_flushed(to) { outcome } else { Sent::Buffered });
            }
        }
        Ok(true)
    }
    // ANCHOR_END: stream

    /// Step 5, at the receiver: a piece has come. With no `payload`, the BTL has put it in place.
    pub(super) fn data_arrived(
        &mut self,
        sender: Peer,
        data: Data,
        len: usize,
        payload: Option<&[u8]>,
    ) -> Result<(), Violation> {
        let request = Request(data.receive);
        let Some(Transfer { buffer, stage: Stage::Receiving { from, status, received } }) =
            self.requests.active(request)
        else {
            // This rank has fetched the message itself meanwhile.
            return Ok(());
        };
        let room = status.bytes_received.saturating_sub(data.offset as usize);
        if *from != sender || len == 0 || len > room.min(status.bytes_received - *received) {
            return Err("it sent data that was not asked for");
        }
        if let Some(payload) = payload {
            buffer.unpack(data.offset as usize, payload);
        }
        *received += len;
        if *received == status.bytes_received {
            let (status, from, bytes) = (*status, sender, *received);
            self.runtime.events.emit(|| Event::Arrived { from, bytes, fetched: false });
            self.requests.complete(request, status);
            self.last_delivery = Delivery::Received;
        }
        Ok(())
    }

    pub(super) fn place_for_data(
        &mut self,
        sender: Peer,
        data: Data,
        len: usize,
    ) -> Option<&mut [u8]> {
        let receive = self.requests.active(Request(data.receive))?;
        let offset = data.offset as usize;
        match receive.stage {
            Stage::Receiving { from, .. } if from == sender => {
                let loan = receive.buffer.lend_mut(offset..offset.checked_add(len)?)?;
                Some(self.loan.insert(loan).bytes())
            }
            _ => None,
        }
    }

    /// Completes a receive once its `last` fragment to its sender has left.
    pub(super) fn finish_with(
        &mut self,
        request: Request,
        status: Status,
        to: Peer,
        last: Outgoing,
    ) {
        self.set_stage(request, Stage::Leaving(status));
        self.queue(to, last.completing(request));
    }

    fn set_stage(&mut self, request: Request, stage: Stage) {
        if let Some(transfer) = self.requests.active(request) {
            transfer.stage = stage;
        }
    }
}
