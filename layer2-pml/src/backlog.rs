//! What a PML has not finished, as plain data for debuggers and deadlock reports.

use glass_btl::Peer;

use crate::{Envelope, Pattern, Request};

/// A copy of a PML's queues, each oldest first.
#[derive(Clone, Debug, Default)]
pub struct Backlog {
    /// Receives that wait for a message.
    pub posted: Vec<PostedReceive>,
    /// Messages that wait for a receive.
    pub unexpected: Vec<UnexpectedMessage>,
    /// Rendezvous sends that wait to be matched.
    pub offered: Vec<OfferedSend>,
    /// Something is waiting for a transport to take it.
    pub is_sending: bool,
    /// How far this rank has got with each peer that it has dealt with. `None` if these numbers
    /// could miss a fragment in flight: in the middle of a transfer, or once a send was cancelled.
    pub links: Option<Vec<Link>>,
}

/// The messages between this rank and one peer, counted as their sequence numbers are.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The other end.
    pub peer: Peer,
    /// How many this rank has started.
    pub sent: u32,
    /// How many have arrived from the peer, and had their turn at the posted receives.
    pub arrived: u32,
}

/// A receive that has not been matched.
#[derive(Clone, Copy, Debug)]
pub struct PostedReceive {
    /// What `irecv` returned.
    pub request: Request,
    /// What it accepts.
    pub pattern: Pattern,
    /// The size of its buffer.
    pub bytes: usize,
}

/// A message that has not been matched.
#[derive(Clone, Copy, Debug)]
pub struct UnexpectedMessage {
    /// Its sender.
    pub from: Peer,
    /// Its number among that sender's messages to this rank.
    pub sequence: u32,
    /// What a receive must accept.
    pub envelope: Envelope,
    /// Its length.
    pub bytes: usize,
    /// Its data came with it. If not, the sender is waiting.
    pub is_eager: bool,
}

/// The sender's side of an [`UnexpectedMessage`] that is not eager.
#[derive(Clone, Copy, Debug)]
pub struct OfferedSend {
    /// What `isend` returned.
    pub request: Request,
    /// Its receiver.
    pub to: Peer,
    /// Its number among this rank's messages to that receiver.
    pub sequence: u32,
    /// Its length.
    pub bytes: usize,
}

/// How messages reach one peer.
#[derive(Clone, Debug)]
pub struct Route {
    /// The names of the BTLs, or of the MTL.
    pub btls: Vec<&'static str>,
    /// The longest message that is sent before it has been matched.
    pub eager_limit: usize,
}

/// Fragments so far. When the sums over a job are equal, nothing is in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Accepted by a transport.
    pub sent: u64,
    /// Delivered by a transport.
    pub received: u64,
}
