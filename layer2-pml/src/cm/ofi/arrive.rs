//! The provider has matched a message. Its header has the whole envelope, so we can check the match.

use glass_btl::{Error, Event, Peer, Result};
use zerocopy::{FromZeros, IntoBytes};

use super::fabric::{Filter, Memory};
use super::packet::*;
use super::send::OVERHEAD;
use super::signing::Note;
use super::{OfiMtl, Purpose, Ticket};
use crate::{Buffer, Status};

/// The provider holds so many receives for control packets. Further packets wait in it for one.
const LISTENING: usize = 8;

/// A message that the provider has handed over.
pub struct Arrival {
    pub from: Peer,
    pub header: Header,
    /// The data of an eager message, unless it is in place already.
    data: Option<Buffer>,
    /// The receive that the provider chose for it.
    chosen: Option<Ticket>,
}

impl Arrival {
    pub fn status(&self, room: usize) -> Status {
        Status::new(self.header.envelope(), self.header.len as usize, room)
    }

    /// The same, with data that no longer lies in a bounce buffer.
    fn kept(self) -> Arrival {
        Arrival { data: self.data.map(|data| Buffer::from_bytes(&data.to_vec())), ..self }
    }
}

impl OfiMtl {
    fn read_header(&mut self, packet: &Memory, len: usize) -> Result<(Peer, Header)> {
        if len < HEADER {
            return Err(self.broken("it delivered a message that is not one of ours"));
        }
        let mut header = Header::new_zeroed();
        packet.buffer.pack(0, header.as_mut_bytes());
        let from = self.runtime.modex.peer_named(header.sender());
        self.links.count_received(from);
        Ok((from, header))
    }

    /// Messages take their turns by sequence number. A provider matches them in that order, but may
    /// report them in any, and says nothing of those that it could not match.
    pub(super) fn message_came(
        &mut self,
        chosen: Option<Ticket>,
        packet: &Memory,
        len: usize,
        is_in_place: bool,
    ) -> Result<()> {
        self.operation_ended(chosen);
        let (from, header) = self.read_header(packet, len)?;
        let follows = match header.kind {
            WHOLE => header.len,
            NOTICE => 0,
            _ => u64::MAX,
        };
        if follows != (len - HEADER) as u64 {
            let why = "it sent a message of an unknown kind, or of the wrong length";
            return Err(Error::Protocol { peer: from, why });
        }
        let data = (!is_in_place).then(|| packet.buffer.slice(HEADER..len));
        let mut arrival = Arrival { from, header, data, chosen };
        let link = self.links.to(from);
        if header.sequence != link.next_to_match {
            link.early.insert(header.sequence, arrival.kept());
            self.links.early += 1;
            return Ok(());
        }
        loop {
            self.check_match(arrival)?;
            let link = self.links.to(from);
            link.next_to_match = link.next_to_match.wrapping_add(1);
            let Some(next) = link.early.remove(&link.next_to_match) else { return Ok(()) };
            (arrival, self.links.early) = (next, self.links.early - 1);
        }
    }

    /// The provider no longer has the operation that was posted for this receive, or for none.
    pub(super) fn operation_ended(&mut self, receive: Option<Ticket>) {
        self.receives.operations -= 1;
        match receive.and_then(|ticket| self.receives.by_ticket.get_mut(&ticket)) {
            Some(receive) => receive.operation = None,
            None => self.receives.strays -= 1,
        }
    }

    // ANCHOR: check_match
    fn check_match(&mut self, arrival: Arrival) -> Result<()> {
        self.show_note(arrival.from, arrival.header.note)?;
        let envelope = arrival.header.envelope();
        let rightful = self.receives.queue.take(&envelope).map(|(_, ticket)| ticket);
        if rightful != arrival.chosen {
            self.overrule(&arrival, rightful)?;
        }
        match rightful {
            Some(ticket) => {
                let receive = self.receives.remove(ticket);
                self.matched(ticket, &receive.into, arrival, false)
            }
            None => {
                self.keep_unexpected(arrival.kept());
                Ok(())
            }
        }
    }
    // ANCHOR_END: check_match

    /// The provider chose no receive or the wrong one: two envelopes have the same tag, or it did
    /// not have the rightful receive in time.
    #[cold]
    fn overrule(&mut self, arrival: &Arrival, rightful: Option<Ticket>) -> Result<()> {
        let rightful = rightful.map(|ticket| &self.receives.by_ticket[&ticket]);
        if arrival.data.is_none() || rightful.is_some_and(|receive| receive.is_in_place) {
            return Err(self
                .broken(&format!("it gave a message from {} to the wrong receive", arrival.from)));
        }
        if let Some(key) = rightful.and_then(|receive| receive.operation) {
            self.endpoint.cancel(key);
            self.receives.strays += 1;
        }
        arrival.chosen.inspect(|&ticket| self.receive_is_free(ticket));
        Ok(())
    }

    pub(super) fn matched(
        &mut self,
        ticket: Ticket,
        into: &Buffer,
        arrival: Arrival,
        waited: bool,
    ) -> Result<()> {
        let (from, Header { sequence, context, tag, kind, .. }) = (arrival.from, arrival.header);
        let (status, receive) = (arrival.status(into.len()), ticket.0);
        let bytes = status.bytes_sent;
        let event = || Event::Matched { from, sequence, receive, context, tag, bytes, waited };
        self.runtime.events.emit(event);
        if kind != WHOLE {
            return self.start_pulling(ticket, into, &arrival);
        }
        arrival.data.inspect(|data| into.copy_from(&data.slice(0..status.bytes_received)));
        self.completed.push((ticket, status));
        self.free_room(from, bytes + OVERHEAD)
    }

    /// Room goes back in large amounts, so that it costs few packets.
    fn free_room(&mut self, sender: Peer, bytes: usize) -> Result<()> {
        let freed = &mut self.links.to(sender).freed;
        *freed += bytes;
        if *freed < self.share / 2 {
            return Ok(());
        }
        let len = std::mem::take(freed) as u64;
        self.send_control(sender, Header { len, ..Header::new(ROOM, 0) }, &[])
    }

    pub(super) fn listen(&mut self) -> Result<()> {
        while self.listening < LISTENING.min(self.endpoint.limits().receives.div_ceil(4)) {
            let (bounce, tag) = (self.endpoint.bounce(CONTROL)?, self.tags.control());
            let (filter, runs) = (Filter { tag, ignore: 0 }, [bounce.slice(0..CONTROL)]);
            let answer = self.endpoint.receive(filter, runs, Purpose::Control(bounce));
            if answer.map_err(|why| self.broken(&why))?.is_none() {
                break;
            }
            self.listening += 1;
        }
        Ok(())
    }

    pub(super) fn control_came(&mut self, packet: &Memory, len: usize) -> Result<()> {
        self.listening -= 1;
        let (from, header) = self.read_header(packet, len)?;
        self.show_note(from, header.note)?;
        let violation = |why| Error::Protocol { peer: from, why };
        match header.kind {
            PULL if len == CONTROL => {
                let mut pull = Pull::new_zeroed();
                packet.buffer.pack(HEADER, pull.as_mut_bytes());
                self.pulled(from, header.sequence, pull)?;
            }
            DATA => {}
            RECALL => self.recalls.push((from, header.sequence)),
            RECALLED => self.recalled(from, header.sequence)?,
            ROOM => {
                let occupied = &mut self.links.to(from).occupied;
                let left = occupied.checked_sub(header.len as usize);
                *occupied = left.ok_or_else(|| violation("it freed room that we did not take"))?;
            }
            _ => {
                return Err(violation(
                    "it sent a packet of an unknown kind, or of the wrong length",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn show_note(&mut self, from: Peer, note: Note) -> Result<()> {
        let Some(signer) = &mut self.signer else { return Ok(()) };
        self.links.to(from).note = note;
        signer.show(from, note)
    }
}
