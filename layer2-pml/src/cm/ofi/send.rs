//! Starting a send, and keeping it until the provider has room.

use glass_btl::{Event, Peer, Result};
use zerocopy::IntoBytes;

use super::packet::{DATA, HEADER, Header, NOTICE, WHOLE};
use super::rendezvous::Announced;
use super::{OfiMtl, Purpose, Ticket};
use crate::{Buffer, Envelope, Mode, Status};

/// What a short message takes up at its receiver, besides its data.
pub const OVERHEAD: usize = 128;
/// The longest packet that is put together on the stack, to be injected.
const MOST_INJECTED: usize = 512;

/// One libfabric message that is to be sent.
pub enum Outgoing {
    /// A header and what follows it. Once it has left, `send` is complete.
    Packet { header: Header, tag: u64, data: Buffer, send: Option<Ticket> },
    /// A piece of the rendezvous message with this sequence number.
    Piece { sequence: u32, tag: u64, data: Buffer },
}

impl OfiMtl {
    // ANCHOR: send
    pub(super) fn send(
        &mut self,
        ticket: Ticket,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()> {
        let eager_limit = self.reach(to)?.eager_limit;
        let (link, bytes) = (self.links.to(to), data.len());
        let (kind, because) = if mode == Mode::Synchronous {
            (NOTICE, "a synchronous send must hear that it has matched")
        } else if bytes > eager_limit {
            (NOTICE, "it is over the eager limit")
        } else if link.occupied + bytes + OVERHEAD > self.share {
            (NOTICE, "the receiver holds too much of ours already")
        } else {
            link.occupied += bytes + OVERHEAD;
            (WHOLE, "it is within the eager limit")
        };
        let (Envelope { context, source, tag }, sequence) = (envelope, link.next_to_send);
        link.next_to_send = sequence.wrapping_add(1);
        self.runtime.events.emit(|| {
            let protocol = if kind == WHOLE { "eager" } else { "rendezvous" };
            Event::Send { to, sequence, context, tag, bytes, protocol, because, eager_limit }
        });

        let (len, has_gaps) = (bytes as u64, data.contiguous().is_none().into());
        let header = Header { context, source, tag, len, has_gaps, ..Header::new(kind, sequence) };
        let (data, send) = match kind {
            WHOLE => (data.clone(), Some(ticket)),
            _ => {
                self.announced.insert((to, sequence), Announced::new(ticket, data));
                (Buffer::empty(), None)
            }
        };
        self.queue(to, Outgoing::Packet { header, tag: self.tags.of(envelope), data, send })
    }
    // ANCHOR_END: send

    pub(super) fn send_control(&mut self, to: Peer, header: Header, body: &[u8]) -> Result<()> {
        let (tag, data) = (self.tags.control(), Buffer::from_bytes(body));
        self.queue(to, Outgoing::Packet { header, tag, data, send: None })
    }

    /// Sends it now if the provider has room, and if nothing older is waiting: it must not overtake.
    pub(super) fn queue(&mut self, to: Peer, mut outgoing: Outgoing) -> Result<()> {
        if let Outgoing::Packet { header, .. } = &mut outgoing {
            (header.job, header.rank) = (self.me.job, self.me.rank as u32);
            if let Some(signer) = &mut self.signer {
                header.note = signer.sign(to)?;
            }
        }
        self.links.count_sent(to);
        if !(self.links.to(to).outbox.is_empty() && self.transmit(to, &outgoing)?) {
            self.links.to(to).outbox.push_back(outgoing);
            self.links.mark_busy(to);
        }
        Ok(())
    }

    /// Tries again whatever the provider has refused. Did it take anything?
    pub(super) fn flush(&mut self) -> Result<bool> {
        let mut moved = false;
        for peer in self.links.take_busy() {
            while let Some(oldest) = self.links.to(peer).outbox.pop_front() {
                if !self.transmit(peer, &oldest)? {
                    self.links.to(peer).outbox.push_front(oldest);
                    self.links.mark_busy(peer);
                    break;
                }
                moved = true;
            }
            self.pull_more(peer)?;
        }
        Ok(moved)
    }

    /// False if the provider has no room, or is still connecting to the peer.
    fn transmit(&mut self, to: Peer, outgoing: &Outgoing) -> Result<bool> {
        let (was_taken, kind, bytes) = match outgoing {
            Outgoing::Packet { header, tag, data, send } => {
                let bytes = if header.kind == WHOLE { data.len() } else { 0 };
                (self.transmit_packet(to, header, *tag, data, *send)?, header.kind, bytes)
            }
            Outgoing::Piece { sequence, tag, data } => {
                (self.transmit_piece(to, *sequence, *tag, data)?, DATA, data.len())
            }
        };
        if was_taken && self.runtime.events.wants_all() && (kind, bytes) != (DATA, 0) {
            self.runtime.events.emit(|| Event::FragmentSent { btl: "ofi", to, tag: kind, bytes });
        }
        Ok(was_taken)
    }

    // ANCHOR: transmit
    fn transmit_packet(
        &mut self,
        to: Peer,
        header: &Header,
        tag: u64,
        data: &Buffer,
        send: Option<Ticket>,
    ) -> Result<bool> {
        let (address, limits) = (self.reach(to)?.address, *self.endpoint.limits());
        let len = HEADER + data.len();
        if len <= limits.inject_size.min(MOST_INJECTED) {
            let mut packet = [0; MOST_INJECTED];
            packet[..HEADER].copy_from_slice(header.as_bytes());
            data.pack(0, &mut packet[HEADER..len]);
            let answer = self.endpoint.inject(address, tag, &packet[..len]);
            let was_taken = answer.map_err(|why| self.lost(to, &why))?;
            if was_taken {
                self.note_departure(to, send);
            }
            return Ok(was_taken);
        }
        // One copy costs less than registering the program's memory for one short message.
        let is_in_place =
            data.contiguous().is_some() && limits.iov_limit > 1 && !limits.needs_registration;
        let bounce = self.endpoint.bounce(if is_in_place { HEADER } else { len })?;
        bounce.buffer.unpack(0, header.as_bytes());
        let runs = if is_in_place {
            [bounce.slice(0..HEADER), self.endpoint.for_sending(data.clone())?]
        } else {
            bounce.buffer.slice(HEADER..len).copy_from(data);
            [bounce.slice(0..len), Default::default()]
        };
        let purpose = Purpose::Packet { to, send, _bounce: bounce };
        let answer = self.endpoint.send(address, tag, runs, purpose);
        let was_taken = answer.map_err(|why| self.lost(to, &why))?.is_some();
        self.links.leaving += usize::from(was_taken);
        Ok(was_taken)
    }
    // ANCHOR_END: transmit

    pub(super) fn packet_left(&mut self, to: Peer, send: Option<Ticket>) {
        self.links.leaving -= 1;
        self.note_departure(to, send);
    }

    fn note_departure(&mut self, to: Peer, send: Option<Ticket>) {
        self.signer.iter().for_each(|signer| signer.flushed(to));
        self.completed.extend(send.map(|ticket| (ticket, Status::default())));
    }
}
