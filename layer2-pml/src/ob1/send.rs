//! Starting a send: eager or rendezvous?

use glass_bml::Bml;
use glass_btl::{Event, Fragment, Peer, Result, Sent};
use zerocopy::IntoBytes;

use super::header::{EAGER, Match};
use super::outbox::Outgoing;
use super::{Engine, Stage, Transfer, peers};
use crate::{Buffer, Envelope, Mode, Request, Status};

/// How a message travels, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Protocol {
    /// The data goes with the envelope, whether or not the receiver is ready.
    Eager,
    /// The envelope goes alone, and the data follows once it has matched.
    Rendezvous { because: &'static str },
}

// ANCHOR: choose_protocol
#[inline]
fn choose_protocol(len: usize, mode: Mode, eager_limit: usize, credit: usize) -> Protocol {
    if mode == Mode::Synchronous {
        Protocol::Rendezvous { because: "a synchronous send must hear that it has matched" }
    } else if len > eager_limit {
        Protocol::Rendezvous { because: "it is over the eager limit" }
    } else if peers::cost(len) > credit {
        Protocol::Rendezvous { because: "the receiver holds too much of ours already" }
    } else {
        Protocol::Eager
    }
}
// ANCHOR_END: choose_protocol

impl Engine {
    // ANCHOR: send
    #[inline]
    pub(super) fn send(
        &mut self,
        bml: &mut Bml,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Result<Request> {
        let eager_limit = bml.endpoint(to)?.eager_limit();
        let state = self.peers.get(to);
        let header = Match::new(envelope, state.next_to_send);
        state.next_to_send = state.next_to_send.wrapping_add(1);

        let protocol = choose_protocol(data.len(), mode, eager_limit, state.credit);
        self.runtime.events.emit(|| protocol.event(to, header, data.len(), eager_limit));
        match protocol {
            Protocol::Eager => self.send_eager(bml, to, header, data),
            Protocol::Rendezvous { .. } => self.offer(bml, to, header, data),
        }
    }
    // ANCHOR_END: send

    // ANCHOR: send_eager
    #[inline]
    fn send_eager(
        &mut self,
        bml: &mut Bml,
        to: Peer,
        header: Match,
        data: &Buffer,
    ) -> Result<Request> {
        let state = self.peers.get(to);
        state.credit -= peers::cost(data.len());
        let sent = match state.outbox.is_empty() {
            true => data.lend(0..data.len(), |payload| {
                bml.send(to, Fragment { tag: EAGER, header: header.as_bytes(), payload })
            })?,
            false => Sent::Full,
        };
        match sent {
            Sent::Done => Ok(Request::DONE),
            Sent::Buffered | Sent::Full => self.finish_eager_later(bml, to, header, data, sent),
        }
    }
    // ANCHOR_END: send_eager

    #[cold]
    fn finish_eager_later(
        &mut self,
        bml: &mut Bml,
        to: Peer,
        header: Match,
        data: &Buffer,
        sent: Sent,
    ) -> Result<Request> {
        let stage = Stage::Leaving(Status::default());
        let request = self.requests.start(Transfer { buffer: data.clone(), stage });
        if sent == Sent::Full {
            self.queue(to, Outgoing::new(EAGER, header).completing(request));
            self.flush(bml)?;
        } else {
            self.left(to, request, sent);
        }
        Ok(request)
    }
}

impl Protocol {
    fn event(self, to: Peer, header: Match, bytes: usize, eager_limit: usize) -> Event<'static> {
        let (protocol, because) = match self {
            Protocol::Eager => ("eager", "it is within the eager limit"),
            Protocol::Rendezvous { because } => ("rendezvous", because),
        };
        let Match { sequence, context, tag, .. } = header;
        Event::Send { to, sequence, context, tag, bytes, protocol, because, eager_limit }
    }
}
