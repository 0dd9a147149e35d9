//! `ofi`: the MTL for networks that libfabric drives. A *provider* is libfabric's driver for one.
//!
//! | File | Question |
//! |---|---|
//! | `choice.rs` | Which provider? |
//! | `tag.rs`, `packet.rs` | How does an envelope fit in a tag, and what else goes on the wire? |
//! | `send.rs` | Eager or rendezvous, and what if the provider's queue is full? |
//! | `receive.rs` | How is the provider told of a receive? |
//! | `arrive.rs` | Has it matched the right message? |
//! | `unexpected.rs` | What about the messages that it could not match? |
//! | `rendezvous.rs` | How does a large message follow its envelope? |
//! | `cancel.rs` | What if the program changes its mind? |
//! | `wait.rs`, `lifeline.rs` | How does a rank sleep, and how does it notice a peer that has failed? |
//! | `links.rs`, `backlog.rs`, `signing.rs` | What do we remember about a peer, and what do the tools see? |
//! | `fabric/` | How is libfabric called? |

mod arrive;
mod backlog;
mod cancel;
mod choice;
mod fabric;
mod lifeline;
mod links;
mod packet;
mod receive;
mod rendezvous;
mod send;
mod signing;
mod tag;
mod unexpected;
mod wait;

use std::rc::Rc;

use foldhash::HashMap;
use glass_btl::{Btl, Error, Peer, ProcessName, Result, Runtime, Sleep};
use slab::Slab;

use self::arrive::Arrival;
pub(super) use self::choice::PARAMS;
pub use self::choice::{Provider, ofi_providers};
use self::fabric::{Bounce, Completion, Endpoint, Fault};
use self::lifeline::Lifeline;
use self::links::Links;
use self::packet::HEADER;
use self::receive::Receives;
use self::rendezvous::{Announced, Incoming, Piece};
use self::signing::Signer;
use self::tag::Tags;
use super::{Mtl, Ticket};
use crate::{Backlog, Buffer, Envelope, MatchQueue, Mode, Pattern, Route, Status, Traffic};

/// The `ofi` MTL.
pub(super) struct OfiMtl {
    runtime: Rc<Runtime>,
    endpoint: Endpoint<Purpose>,
    tags: Tags,
    me: ProcessName,
    /// The longest message that may come to this rank whole.
    eager_limit: usize,
    /// The room that each sender's short messages may take up at a receiver.
    share: usize,
    links: Links,
    receives: Receives,
    /// Messages that we have taken from the provider, and that no receive has asked for.
    unexpected: MatchQueue<Envelope, Arrival>,
    /// Messages that a matched probe has set aside.
    claimed: Slab<Arrival>,
    /// Rendezvous sends, by their receiver and their sequence number.
    announced: HashMap<(Peer, u32), Announced>,
    /// Rendezvous receives that have matched, and the pieces that are on their way to them.
    incoming: HashMap<Ticket, Incoming>,
    pieces: Slab<Piece>,
    /// The messages that their senders want back.
    recalls: Vec<(Peer, u32)>,
    /// How many receives for control packets the provider holds.
    listening: usize,
    completed: Vec<(Ticket, Status)>,
    pace: wait::Pace,
    lifeline: Lifeline,
    signer: Option<Signer>,
}

/// What an operation was started for. It comes back with the completion.
enum Purpose {
    /// Sends a packet, which may be all of a send.
    Packet { to: Peer, send: Option<Ticket>, _bounce: Bounce },
    /// Sends so many bytes of a rendezvous message.
    PieceOut { to: Peer, sequence: u32, len: usize, _bounce: Option<Bounce> },
    /// Receives a message, for a receive or for the unexpected queue.
    Message { receive: Option<Ticket>, bounce: Bounce, is_in_place: bool },
    /// Receives a packet that is not a message.
    Control(Bounce),
    /// Receives the piece with this number.
    PieceIn(usize),
}

impl OfiMtl {
    /// Opens an endpoint, and writes its name in this rank's modex entry.
    pub fn open(runtime: &Rc<Runtime>) -> Result<OfiMtl> {
        let Runtime { params, modex, .. } = &**runtime;
        let offer = glass_os::above_stdio(|| choice::choose(runtime))?;
        let limits = offer.limits;
        let eager_limit = params.size(&choice::EAGER_LIMIT)?.min(limits.max_msg_size - HEADER);
        let longest = HEADER + eager_limit.max(rendezvous::PACKED_PIECE);
        let endpoint = glass_os::above_stdio(|| Endpoint::open(offer, modex.size(), longest))?;
        let mut mtl = OfiMtl {
            runtime: runtime.clone(),
            endpoint,
            tags: Tags::new(limits.tag_bits),
            me: modex.name_of(modex.me()),
            eager_limit,
            share: params.size(&choice::UNEXPECTED_LIMIT)? / modex.size(),
            links: Links::default(),
            receives: Receives::default(),
            unexpected: MatchQueue::new(),
            claimed: Slab::new(),
            announced: HashMap::default(),
            incoming: HashMap::default(),
            pieces: Slab::new(),
            recalls: Vec::new(),
            listening: 0,
            completed: Vec::new(),
            pace: wait::Pace::new(),
            lifeline: Lifeline::open(runtime)?,
            signer: None,
        };
        mtl.publish()?;
        mtl.listen()?;
        Ok(mtl)
    }

    /// The provider and its terms, for `mtl_base_verbose`.
    pub fn describe(&self) -> String {
        let (offer, limits) = (self.endpoint.offer(), self.endpoint.limits());
        let memory = if limits.needs_registration { ", and registered memory" } else { "" };
        format!(
            "provider {} on {}, with tags of {} bits{memory}",
            offer.provider, offer.domain, limits.tag_bits
        )
    }

    /// Acts on every operation that is over, and starts what has been waiting. Did anything move?
    // ANCHOR: poll
    fn poll(&mut self) -> Result<bool> {
        self.endpoint.poll().map_err(|why| self.broken(&why))?;
        let mut moved = false;
        while let Some(completion) = self.endpoint.next_completion() {
            self.finish(completion)?;
            moved = true;
        }
        self.listen()?;
        self.answer_recalls()?;
        self.post_waiting_receives()?;
        Ok(self.flush()? || moved)
    }

    fn finish(&mut self, Completion { purpose, outcome }: Completion<Purpose>) -> Result<()> {
        match (purpose, outcome) {
            (Some(Purpose::Message { receive, bounce, is_in_place }), Ok(len)) => {
                self.message_came(receive, &bounce, len, is_in_place)
            }
            (Some(Purpose::Message { receive, .. }), Err(Fault::Cancelled)) => {
                self.receive_came_back(receive);
                Ok(())
            }
            (Some(Purpose::Control(bounce)), Ok(len)) => self.control_came(&bounce, len),
            (Some(Purpose::PieceIn(number)), Ok(len)) => self.piece_came(number, len),
            (Some(Purpose::Packet { to, send, .. }), Ok(_)) => {
                self.packet_left(to, send);
                Ok(())
            }
            (Some(Purpose::PieceOut { to, sequence, len, .. }), Ok(_)) => {
                self.piece_left(to, sequence, len);
                Ok(())
            }
            (purpose, outcome) => Err(self.failed(purpose, outcome)),
        }
    }
    // ANCHOR_END: poll

    /// The error for an operation that has failed.
    #[cold]
    fn failed(&self, purpose: Option<Purpose>, outcome: Result<usize, Fault>) -> Error {
        let why = match outcome {
            Err(Fault::Other(why)) => why,
            _ => "the transfer was broken off".into(),
        };
        match (purpose, self.links.latest) {
            (Some(Purpose::Packet { to, .. } | Purpose::PieceOut { to, .. }), _) => {
                self.lost(to, &why)
            }
            (Some(Purpose::PieceIn(number)), _) => self.lost(self.pieces[number].from, &why),
            (_, Some(peer)) => {
                self.lost(peer, &format!("{why} (it names no peer, and this is the latest)"))
            }
            (_, None) => self.broken(&why),
        }
    }

    #[cold]
    fn lost(&self, peer: Peer, why: &str) -> Error {
        let (host, provider) =
            (self.runtime.modex.host_name_of(peer), &self.endpoint.offer().provider);
        Error::Lost {
            peer,
            why: format!("it is on {host}, and libfabric's provider {provider} says: {why}"),
        }
    }

    #[cold]
    fn broken(&self, why: &str) -> Error {
        Error::System(format!(
            "libfabric's provider {} has failed: {why}",
            self.endpoint.offer().provider
        ))
    }
}

impl Mtl for OfiMtl {
    fn isend(
        &mut self,
        ticket: Ticket,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()> {
        self.send(ticket, to, envelope, data, mode)
    }

    fn irecv(&mut self, ticket: Ticket, pattern: Pattern, into: &Buffer) -> Result<()> {
        self.receive(ticket, pattern, into)
    }

    fn progress(&mut self, complete: &mut dyn FnMut(Ticket, Status)) -> Result<bool> {
        let moved = self.pace.may_skip_poll(!self.completed.is_empty()) || self.step()?;
        self.completed.drain(..).for_each(|(ticket, status)| complete(ticket, status));
        Ok(moved)
    }

    fn probe(&mut self, pattern: Pattern) -> Result<Option<Status>> {
        self.look_for(pattern)?;
        Ok(self.unexpected.peek(&pattern).map(|(_, arrival)| arrival.status(usize::MAX)))
    }

    fn mprobe(&mut self, pattern: Pattern) -> Result<Option<(u64, Status)>> {
        self.look_for(pattern)?;
        let Some((_, arrival)) = self.unexpected.take(&pattern) else { return Ok(None) };
        let status = arrival.status(usize::MAX);
        Ok(Some((self.claimed.insert(arrival) as u64, status)))
    }

    fn imrecv(&mut self, ticket: Ticket, claim: u64, into: &Buffer) -> Result<()> {
        let arrival = self.claimed.remove(claim as usize);
        self.matched(ticket, into, arrival, true)
    }

    fn cancel(&mut self, ticket: Ticket) -> Result<()> {
        self.withdraw(ticket)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.prepare_sleep(sleep)
    }

    fn disarm(&mut self) {
        self.lifeline.bml.disarm();
    }

    fn shares_memory_with(&mut self, peer: Peer) -> bool {
        self.lifeline.bml.shares_memory_with(peer)
    }

    fn wake(&mut self, peer: Peer) -> Result<()> {
        self.lifeline.bml.wake(peer)
    }

    fn wrap_btls(&mut self, wrap: &dyn Fn(Box<dyn Btl>) -> Box<dyn Btl>) {
        self.signer = Some(Signer::new(wrap));
    }

    fn traffic(&self) -> Option<Traffic> {
        Some(self.links.traffic)
    }

    fn backlog(&self) -> Option<Backlog> {
        Some(self.copy_queues())
    }

    fn route(&mut self, peer: Peer) -> Option<Route> {
        let eager_limit = self.reach(peer).ok()?.eager_limit;
        Some(Route { btls: vec!["ofi"], eager_limit })
    }
}
