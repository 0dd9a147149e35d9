//! An MTL in three steps. `send` and `take_in_turn` put the packets back in order, `act` matches
//! their envelopes, and `deliver` moves the data of a message that has matched.

use std::collections::HashMap;

use glass_btl::{Peer, Result, Sleep};
use glass_exercise::mtl::{Header, Packet, Socket, Wire};
use glass_pml::{Buffer, Envelope, MatchQueue, Mode, Mtl, Pattern, Status, Ticket};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// An envelope, with all its data.
    Whole,
    /// An envelope, whose `len` bytes stay with the `send`.
    Offer,
    /// The offer of `send` has matched `receive`, which has room for `len` bytes of it.
    Accept,
    /// The data for `receive`, from `offset` on.
    Data,
}

const KINDS: &[Kind] = &[Kind::Whole, Kind::Offer, Kind::Accept, Kind::Data];

pub struct Yours {
    wire: Wire<Kind>,
    over: Vec<(Ticket, Status)>,
    lines: HashMap<Peer, Line>,
    posted: MatchQueue<Pattern, (Ticket, Buffer)>,
    /// A message waits as its first packet, so a long one takes up no room here.
    unexpected: MatchQueue<Envelope, Packet<Kind>>,
    claimed: HashMap<u64, Packet<Kind>>,
    last_claim: u64,
    /// The buffers of sends that wait for an `Accept`, and of receives that wait for `Data`.
    waiting: HashMap<Ticket, (Buffer, Status)>,
}

/// The numbering of the packets to and from one peer.
#[derive(Default)]
struct Line {
    sent: u64,
    taken: u64,
    early: HashMap<u64, Packet<Kind>>,
}

/// The source is the envelope's, a rank in the communicator. `from` is a process of the job.
fn status_of(message: &Packet<Kind>, room: usize) -> Status {
    Status::new(message.header.envelope, message.header.len, room)
}

impl Yours {
    pub fn new(socket: Socket) -> Yours {
        let (over, lines, posted, unexpected, claimed, last_claim, waiting) = Default::default();
        let wire = Wire::new(socket, KINDS);
        Yours { wire, over, lines, posted, unexpected, claimed, last_claim, waiting }
    }

    /// Only envelopes need a number. With one on every packet, the rest can forget about order.
    fn send(&mut self, to: Peer, header: Header<Kind>, payload: Vec<u8>) -> Result<()> {
        let line = self.lines.entry(to).or_default();
        line.sent += 1;
        self.wire.send(to, Header { number: line.sent, ..header }, payload)
    }

    fn take_in_turn(&mut self, packet: Packet<Kind>) -> Result<()> {
        let line = self.lines.entry(packet.from).or_default();
        line.early.insert(packet.header.number, packet);
        let mut due = Vec::new();
        while let Some(next) = line.early.remove(&(line.taken + 1)) {
            line.taken += 1;
            due.push(next);
        }
        due.into_iter().try_for_each(|packet| self.act(packet))
    }

    fn act(&mut self, packet: Packet<Kind>) -> Result<()> {
        let Header { kind, envelope, len, offset, send, receive, .. } = packet.header;
        match kind {
            Kind::Whole | Kind::Offer => match self.posted.take(&envelope) {
                Some((_, (receive, into))) => self.deliver(packet, receive, &into)?,
                None => self.unexpected.push(envelope, packet),
            },
            Kind::Accept => {
                let (data, _) = &self.waiting[&send];
                let (data, piece) = (data.slice(0..len), self.wire.max_payload(packet.from)?);
                // Even no data is one piece, since a piece is what ends the receive.
                for offset in (0..len.max(1)).step_by(piece) {
                    let header = Header { receive, offset, ..Header::new(Kind::Data) };
                    let bytes = data.slice(offset..len.min(offset + piece)).to_vec();
                    self.send(packet.from, header, bytes)?;
                }
                self.end(send);
            }
            Kind::Data => {
                let (into, status) = &self.waiting[&receive];
                into.unpack(offset, &packet.payload);
                if offset + packet.payload.len() == status.bytes_received {
                    self.end(receive);
                }
            }
        }
        Ok(())
    }

    fn deliver(&mut self, message: Packet<Kind>, receive: Ticket, into: &Buffer) -> Result<()> {
        let status = status_of(&message, into.len());
        let len = status.bytes_received;
        if message.header.kind == Kind::Whole {
            into.unpack(0, &message.payload[..len]);
            self.over.push((receive, status));
            return Ok(());
        }
        self.waiting.insert(receive, (into.clone(), status));
        let header =
            Header { send: message.header.send, receive, len, ..Header::new(Kind::Accept) };
        self.send(message.from, header, Vec::new())
    }

    fn end(&mut self, ticket: Ticket) {
        self.over.extend(self.waiting.remove(&ticket).map(|(_, status)| (ticket, status)));
    }
}

impl Mtl for Yours {
    fn isend(
        &mut self,
        send: Ticket,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()> {
        let whole = Header { envelope, len: data.len(), ..Header::new(Kind::Whole) };
        // A synchronous send is offered too: the `Accept` tells it that it has matched.
        if mode == Mode::Synchronous || data.len() > self.wire.eager_limit(to)? {
            self.waiting.insert(send, (data.clone(), Status::default()));
            return self.send(to, Header { kind: Kind::Offer, send, ..whole }, Vec::new());
        }
        self.over.push((send, Status::default()));
        self.send(to, whole, data.to_vec())
    }

    fn irecv(&mut self, receive: Ticket, pattern: Pattern, into: &Buffer) -> Result<()> {
        if let Some((_, message)) = self.unexpected.take(&pattern) {
            return self.deliver(message, receive, into);
        }
        self.posted.push(pattern, (receive, into.clone()));
        Ok(())
    }

    fn progress(&mut self, complete: &mut dyn FnMut(Ticket, Status)) -> Result<bool> {
        let packets = self.wire.receive()?;
        let moved = !packets.is_empty();
        packets.into_iter().try_for_each(|packet| self.take_in_turn(packet))?;
        self.over.drain(..).for_each(|(ticket, status)| complete(ticket, status));
        Ok(moved)
    }

    fn probe(&mut self, pattern: Pattern) -> Result<Option<Status>> {
        Ok(self.unexpected.peek(&pattern).map(|(_, message)| status_of(message, usize::MAX)))
    }

    fn mprobe(&mut self, pattern: Pattern) -> Result<Option<(u64, Status)>> {
        let Some((_, message)) = self.unexpected.take(&pattern) else { return Ok(None) };
        let status = status_of(&message, usize::MAX);
        self.last_claim += 1;
        self.claimed.insert(self.last_claim, message);
        Ok(Some((self.last_claim, status)))
    }

    fn imrecv(&mut self, receive: Ticket, claim: u64, into: &Buffer) -> Result<()> {
        let message = self.claimed.remove(&claim).expect("`mprobe` gave out this claim");
        self.deliver(message, receive, into)
    }

    /// A send is left to end in the ordinary way. To take one back needs two more kinds of packet.
    fn cancel(&mut self, ticket: Ticket) -> Result<()> {
        if self.posted.withdraw(|(receive, _)| *receive == ticket).is_some() {
            self.over.push((ticket, Status { cancelled: true, ..Status::default() }));
        }
        Ok(())
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        // No packet will come to wake the rank for a ticket that is already over.
        if !self.over.is_empty() {
            sleep.cancel();
        }
        self.wire.arm(sleep)
    }

    fn disarm(&mut self) {
        self.wire.disarm();
    }
}
