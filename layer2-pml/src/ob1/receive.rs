//! Matching: whichever comes second, the message or its receive, finds the other in a queue.

use glass_btl::{Event, Peer};

use super::header::{CREDIT, Offer};
use super::inbox::Delivery;
use super::outbox::Outgoing;
use super::{Engine, Stage, Transfer, peers};
use crate::{Buffer, Envelope, Pattern, Request, Status};

/// A message apart from its envelope. `Bytes` is a slice of the BTL's memory while the fragment is
/// being delivered, and our own copy if the message has to wait.
pub(super) struct Arrival<Bytes = Box<[u8]>> {
    pub from: Peer,
    pub sequence: u32,
    pub body: Body<Bytes>,
}

#[derive(Clone, Copy)]
pub(super) enum Body<Bytes> {
    Eager(Bytes),
    Offered(Offer),
}

impl Engine {
    /// A receive is posted.
    // ANCHOR: receive
    #[inline]
    pub(super) fn receive(&mut self, pattern: Pattern, into: &Buffer) -> Request {
        if let Some((envelope, arrival)) = self.unexpected.take(&pattern) {
            return self.receive_waiting(envelope, arrival, into);
        }
        let request = self.requests.start(Transfer { buffer: into.clone(), stage: Stage::Posted });
        self.runtime.events.emit(|| Event::Posted { context: pattern.context });
        self.posted.push(pattern, request);
        request
    }
    // ANCHOR_END: receive

    /// A message arrives, in its turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    // ANCHOR: match_message
    pub(super) fn match_message(&mut self, envelope: Envelope, arrival: Arrival<&[u8]>) {
        match self.posted.take(&envelope) {
            Some((_, request)) => self.matched(request, envelope, arrival, false),
            None => self.keep_unexpected(envelope, arrival.kept()),
        }
    }
    // ANCHOR_END: match_message

    #[inline(never)]
    fn keep_unexpected(&mut self, envelope: Envelope, arrival: Arrival) {
        let Arrival { from, sequence, body } = arrival.borrowed();
        let (context, tag, bytes) = (envelope.context, envelope.tag, body.len());
        self.runtime.events.emit(|| Event::Unexpected { from, sequence, context, tag, bytes });
        self.unexpected.push(envelope, arrival);
        self.last_delivery = Delivery::Queued;
    }

    #[inline(never)]
    pub(super) fn receive_waiting(
        &mut self,
        envelope: Envelope,
        arrival: Arrival,
        into: &Buffer,
    ) -> Request {
        let request = self.requests.start(Transfer { buffer: into.clone(), stage: Stage::Posted });
        self.is_consuming = true;
        self.matched(request, envelope, arrival.borrowed(), true);
        request
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    // ANCHOR: matched
    fn matched(
        &mut self,
        request: Request,
        envelope: Envelope,
        arrival: Arrival<&[u8]>,
        waited: bool,
    ) {
        let Arrival { from, sequence, body } = arrival;
        let (context, tag, bytes) = (envelope.context, envelope.tag, body.len());
        let events = &self.runtime.events;
        let receive = request.number();
        events.emit(|| Event::Matched { from, sequence, receive, context, tag, bytes, waited });

        let receive = self.requests.active(request).expect("a posted receive is active");
        let status = Status::new(envelope, bytes, receive.buffer.len());
        match body {
            Body::Eager(data) => {
                receive.buffer.unpack(0, &data[..status.bytes_received]);
                self.requests.complete(request, status);
                self.return_credit(from, peers::cost(bytes));
                self.last_delivery = Delivery::Received;
            }
            Body::Offered(offer) => self.accept_offer(request, from, offer, status),
        }
    }
    // ANCHOR_END: matched

    /// Credit goes back in large amounts, so that it costs few fragments.
    // ANCHOR: return_credit
    #[inline]
    fn return_credit(&mut self, to: Peer, bytes: usize) {
        let worth_sending = self.peers.window / 2;
        let state = self.peers.get(to);
        state.owed += bytes;
        if state.owed >= worth_sending {
            self.send_credit(to);
        }
    }

    #[cold]
    fn send_credit(&mut self, to: Peer) {
        let owed = std::mem::take(&mut self.peers.get(to).owed);
        self.queue(to, Outgoing::new(CREDIT, owed as u64));
    }
    // ANCHOR_END: return_credit
}

impl Body<&[u8]> {
    #[inline]
    fn len(&self) -> usize {
        match self {
            Body::Eager(data) => data.len(),
            Body::Offered(offer) => offer.len as usize,
        }
    }
}

impl Arrival<&[u8]> {
    #[inline]
    pub fn kept(self) -> Arrival {
        let body = match self.body {
            Body::Eager(data) => Body::Eager(data.into()),
            Body::Offered(offer) => Body::Offered(offer),
        };
        Arrival { from: self.from, sequence: self.sequence, body }
    }
}

impl Arrival {
    pub fn borrowed(&self) -> Arrival<&[u8]> {
        let body = match &self.body {
            Body::Eager(data) => Body::Eager(&**data),
            Body::Offered(offer) => Body::Offered(*offer),
        };
        Arrival { from: self.from, sequence: self.sequence, body }
    }

    /// What a probe reports.
    pub fn status(&self, envelope: Envelope) -> Status {
        Status::new(envelope, self.borrowed().body.len(), usize::MAX)
    }
}
