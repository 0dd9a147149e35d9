//! A few ranks' MTLs on one thread, and a ledger of their requests.

use std::cell::Cell;
use std::rc::Rc;

use glass_bml::Bml;
use glass_btl::mca::Params;
use glass_btl::{Btl, InProcessBtl, Peer, Runtime, Seat, Unruly};
use glass_pml::{Buffer, Envelope, Mode, Mtl, Pattern, Status, Ticket};

use super::Socket;
use super::wire::Crossing;
use crate::{Verdict, ensure, expect_eq, forget, inside, tell};

/// What a receive's buffer holds at first. No message has this byte.
const UNTOUCHED: u8 = 0xff;
/// What a send's buffer holds once its ticket has completed. No message has this byte either.
const REUSED: u8 = 0xfe;
/// So many turns with no packet and no completion mean that nothing more will happen.
const QUIET_TURNS: usize = 48;
const MOST_PACKETS: usize = 100_000;

/// Makes one rank's MTL.
pub type Open = fn(Socket) -> Box<dyn Mtl>;

/// What joins the ranks.
#[derive(Clone, Copy)]
pub struct Network {
    /// As in [`Wire::eager_limit`](super::Wire::eager_limit).
    pub eager_limit: usize,
    /// As in [`Wire::max_payload`](super::Wire::max_payload).
    pub max_payload: usize,
    /// If there is one, packets are delayed and reordered as it decides.
    pub seed: Option<u64>,
}

impl Network {
    /// Small limits, and packets in order.
    pub const ORDERLY: Network = Network { eager_limit: 64, max_payload: 100, seed: None };
}

/// A send or a receive that the bench has started.
#[derive(Clone, Copy)]
pub struct Id(usize);

struct Request {
    rank: usize,
    ticket: Ticket,
    name: String,
    buffer: Buffer,
    /// For a send.
    message: Option<(Envelope, Vec<u8>)>,
    /// Its status, and what its buffer held at that moment.
    ending: Option<(Status, Vec<u8>)>,
}

#[derive(Default)]
struct Meter {
    crossings: Cell<usize>,
    payload_sent: Cell<usize>,
}

/// The ranks. Nothing moves between them except in [`Bench::settle`] and the `expect_` methods.
pub struct Bench {
    mtls: Vec<Box<dyn Mtl>>,
    requests: Vec<Request>,
    meter: Rc<Meter>,
    random: fastrand::Rng,
}

/// An envelope, in a story.
pub fn describe_envelope(envelope: Envelope) -> String {
    describe_pattern(envelope.into())
}

/// A pattern, in a story.
pub fn describe_pattern(Pattern { context, source, tag }: Pattern) -> String {
    let source = source.map_or("any source".into(), |source| format!("source {source}"));
    let tag = tag.map_or("any tag".into(), |tag| format!("tag {tag}"));
    format!("(context {context}, {source}, {tag})")
}

fn listener(rank: usize, meter: Rc<Meter>) -> impl Fn(Crossing) {
    move |Crossing { has_arrived, peer, header, bytes }| {
        meter.crossings.update(|crossings| crossings + 1);
        assert!(meter.crossings.get() < MOST_PACKETS, "the packets never stop");
        let payload = if bytes == 0 { String::new() } else { format!(" + {bytes} bytes") };
        if has_arrived {
            tell(format!("  rank {rank} gets [{header}{payload}] from {peer}"));
        } else {
            meter.payload_sent.update(|sent| sent + bytes);
            tell(format!("  rank {rank} puts [{header}{payload}] on the wire to {peer}"));
        }
    }
}

impl Bench {
    /// A fresh job.
    pub fn new(open: Open, ranks: usize, network: Network) -> Bench {
        let Network { eager_limit, max_payload, seed } = network;
        let order =
            seed.map_or(String::new(), |seed| format!("; seed {seed} reorders the packets"));
        forget();
        tell(format!("the eager limit is {eager_limit}, and max_payload {max_payload}{order}"));
        let mut limits = InProcessBtl::LIMITS;
        (limits.eager_limit, limits.max_send_size) = (eager_limit, max_payload);
        let (meter, mut random) =
            (Rc::<Meter>::default(), fastrand::Rng::with_seed(seed.unwrap_or(0)));
        let start = |(rank, (seat, btl)): (usize, (Seat, InProcessBtl))| {
            let runtime = Runtime::new(Params::default(), seat.into_modex()).expect("no settings");
            let btl: Box<dyn Btl> = match seed {
                Some(_) => Box::new(Unruly::new(btl, random.u64(..))),
                None => Box::new(btl),
            };
            let bml = Bml::new(runtime.clone(), vec![btl]);
            runtime.modex.publish().expect("the modex is in this process");
            open(Socket { bml, listener: Box::new(listener(rank, meter.clone())) })
        };
        let seats = Seat::job_of(ranks).into_iter().zip(InProcessBtl::network(ranks, limits));
        let mtls = seats.enumerate().map(start).collect();
        Bench { mtls, requests: Vec::new(), meter, random }
    }

    /// Calls a `method` of one rank's MTL.
    pub fn call<T>(
        &mut self,
        rank: usize,
        method: &str,
        call: impl FnOnce(&mut dyn Mtl) -> glass_btl::Result<T>,
    ) -> Result<T, String> {
        let name = format!("rank {rank}'s `{method}`");
        inside(&name, || call(&mut *self.mtls[rank])).map_err(|why| format!("{name} failed: {why}"))
    }

    /// Enters a request in the ledger. Each rank counts its tickets from 1.
    fn enter(&mut self, rank: usize, what: &str, details: &str, bytes: &[u8]) -> (Ticket, Buffer) {
        let number = self.requests.iter().filter(|request| request.rank == rank).count() + 1;
        tell(format!("rank {rank} starts {what} {number}: {details}"));
        let (ticket, buffer) = (Ticket(number as u64), Buffer::from_bytes(bytes));
        let (name, message, ending) = (format!("rank {rank}'s {what} {number}"), None, None);
        self.requests.push(Request { rank, ticket, name, buffer: buffer.clone(), message, ending });
        (ticket, buffer)
    }

    /// Starts a standard send in context 0.
    pub fn send(&mut self, from: usize, to: usize, tag: i32, len: usize) -> Result<Id, String> {
        let envelope = Envelope { context: 0, source: from as u32, tag };
        self.send_as((from, to), envelope, len, Mode::Standard)
    }

    /// Starts any send.
    pub fn send_as(
        &mut self,
        (from, to): (usize, usize),
        envelope: Envelope,
        len: usize,
        mode: Mode,
    ) -> Result<Id, String> {
        let bytes = Vec::from_iter((0..len).map(|_| self.random.u8(..REUSED)));
        let details =
            format!("{len} bytes to rank {to}, {}, {mode:?}", describe_envelope(envelope));
        let id = Id(self.requests.len());
        let (ticket, data) = self.enter(from, "send", &details, &bytes);
        self.requests[id.0].message = Some((envelope, bytes));
        self.call(from, "isend", |mtl| mtl.isend(ticket, Peer(to as u32), envelope, &data, mode))?;
        Ok(id)
    }

    /// Starts a receive in context 0, with no wildcard.
    pub fn receive(&mut self, at: usize, from: usize, tag: i32, room: usize) -> Result<Id, String> {
        self.receive_as(at, Envelope { context: 0, source: from as u32, tag }.into(), room)
    }

    /// Starts any receive.
    pub fn receive_as(&mut self, at: usize, pattern: Pattern, room: usize) -> Result<Id, String> {
        let details = format!("room for {room} bytes, {}", describe_pattern(pattern));
        let (ticket, into) = self.enter(at, "receive", &details, &vec![UNTOUCHED; room]);
        self.call(at, "irecv", |mtl| mtl.irecv(ticket, pattern, &into))?;
        Ok(Id(self.requests.len() - 1))
    }

    /// Starts receiving a message that `mprobe` has claimed.
    pub fn receive_claimed(&mut self, at: usize, claim: u64, room: usize) -> Result<Id, String> {
        let details = format!("room for {room} bytes, claim {claim}");
        let (ticket, into) = self.enter(at, "receive", &details, &vec![UNTOUCHED; room]);
        self.call(at, "imrecv", |mtl| mtl.imrecv(ticket, claim, &into))?;
        Ok(Id(self.requests.len() - 1))
    }

    /// Asks for a request to be withdrawn.
    pub fn cancel(&mut self, id: Id) -> Verdict {
        let Request { rank, ticket, ref name, .. } = self.requests[id.0];
        tell(format!("{name} is to be cancelled"));
        self.call(rank, "cancel", |mtl| mtl.cancel(ticket))
    }

    /// One call of `progress` on each rank. Did any ticket complete?
    pub fn turn(&mut self) -> Result<bool, String> {
        let mut any = false;
        for rank in 0..self.mtls.len() {
            let (mut requests, mut verdict) = (std::mem::take(&mut self.requests), Ok(()));
            let mut complete = |ticket, status| {
                any = true;
                verdict = verdict.clone().and_then(|()| end(&mut requests, rank, ticket, status));
            };
            self.call(rank, "progress", |mtl| mtl.progress(&mut complete))?;
            self.requests = requests;
            verdict?;
        }
        Ok(any)
    }

    /// Lets the ranks make progress until nothing more happens.
    pub fn settle(&mut self) -> Verdict {
        let mut quiet = 0;
        while quiet < QUIET_TURNS {
            let crossings = self.meter.crossings.get();
            let moved = self.turn()? || self.meter.crossings.get() > crossings;
            quiet = if moved { 0 } else { quiet + 1 };
        }
        Ok(())
    }

    /// The bytes of payload that have been put on the wire.
    pub fn payload_sent(&self) -> usize {
        self.meter.payload_sent.get()
    }

    /// The request must not complete yet, because of `reason`.
    pub fn expect_pending(&mut self, id: Id, reason: &str) -> Verdict {
        self.settle()?;
        let Request { name, ending, .. } = &self.requests[id.0];
        ensure(ending.is_none(), || format!("{name} has completed, although {reason}"))
    }

    /// The request must complete. It is `awaited` in the words of a failure.
    pub fn expect_complete(&mut self, id: Id, awaited: &str) -> Result<Status, String> {
        if self.requests[id.0].ending.is_none() {
            self.settle()?;
        }
        let Request { name, ending, .. } = &self.requests[id.0];
        let hang = || format!("a hang: nothing moves any more, and {name} still waits {awaited}");
        ending.as_ref().map(|(status, _)| *status).ok_or_else(hang)
    }

    /// Both must complete, with the send's message in the receive's buffer.
    pub fn expect_delivery(&mut self, send: Id, receive: Id) -> Verdict {
        let (sending, receiving) =
            [send, receive].map(|id| self.requests[id.0].name.clone()).into();
        let status = self.expect_complete(receive, &format!("for the data of {sending}"))?;
        let (envelope, sent) = self.requests[send.0].message.as_ref().expect("it is a send");
        let (_, held) = self.requests[receive.0].ending.as_ref().expect("it has completed");
        let expected = Status::new(*envelope, sent.len(), held.len());
        expect_eq(&format!("the status of {receiving}, which is due {sending}"), expected, status)?;

        let due = |place: usize| sent.get(place).copied().unwrap_or(UNTOUCHED);
        if let Some(place) = (0..held.len()).find(|&place| held[place] != due(place)) {
            let why = match held[place] {
                REUSED => "was read from the send's buffer after the send had completed",
                _ if place >= sent.len() => "lies beyond the message, but was changed",
                _ => "is of another message, or of another place in this one",
            };
            let what =
                format!("{receiving} is due {sending}, but byte {place} of its buffer {why}");
            return expect_eq(&what, due(place), held[place]);
        }
        let status = self.expect_complete(send, &format!("although {receiving} has its data"))?;
        ensure(!status.cancelled, || format!("{sending} was received, but says `cancelled`"))
    }
}

fn end(requests: &mut [Request], rank: usize, ticket: Ticket, status: Status) -> Verdict {
    let request = requests.iter_mut().find(|it| (it.rank, it.ticket) == (rank, ticket));
    let request = request
        .ok_or_else(|| format!("rank {rank} completed {ticket:?}, which it was not given"))?;
    tell(format!("{} completes", request.name));
    let Request { name, buffer, message, ending, .. } = request;
    ensure(ending.is_none(), || format!("{name} has completed twice"))?;
    let (_, held) = ending.insert((status, buffer.to_vec()));
    if message.is_some() {
        // As a program may, once its send is over.
        buffer.unpack(0, &vec![REUSED; buffer.len()]);
        return Ok(());
    }
    let hole = held.iter().take(status.bytes_received).position(|&byte| byte == UNTOUCHED);
    hole.map_or(Ok(()), |hole| {
        Err(format!("{name} has completed, but byte {hole} of its buffer has not been written"))
    })
}
