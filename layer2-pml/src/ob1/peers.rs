//! What `ob1` remembers about each peer: sequence numbers, credit, and what is waiting to leave.
//!
//! A receiver never stops reading, because the message that it wants may be behind a flood. So the
//! sender must hold back. It has a *credit* of bytes that it may send eagerly; the receiver gives
//! them back as its program receives them; and without credit a message goes by rendezvous, which
//! costs the receiver one envelope.

use std::collections::{BTreeMap, VecDeque};

use glass_btl::Peer;

use super::outbox::Outgoing;
use super::receive::Arrival;
use crate::{Envelope, Request};

/// What an eager message of `len` bytes costs in credit. Even an empty one needs a queue entry.
#[inline]
pub(super) fn cost(len: usize) -> usize {
    len + 128
}

#[derive(Default)]
pub(super) struct PeerState {
    /// The sequence number of our next message to the peer.
    pub next_to_send: u32,
    /// The sequence number of the peer's message whose turn it is to be matched.
    pub next_to_match: u32,
    /// Its messages that overtook that one.
    pub early: BTreeMap<u32, (Envelope, Arrival)>,
    /// How many more bytes we may send eagerly.
    pub credit: usize,
    /// Credit that we have yet to give back.
    pub owed: usize,
    /// Fragments that no BTL has taken yet.
    pub outbox: VecDeque<Outgoing>,
    /// Sends that are cleared to stream their data.
    pub streams: VecDeque<Request>,
    /// Requests whose last bytes a BTL has buffered.
    pub unflushed: Vec<Request>,
    is_listed_busy: bool,
}

impl PeerState {
    fn has_work(&self) -> bool {
        !(self.outbox.is_empty() && self.streams.is_empty() && self.unflushed.is_empty())
    }
}

/// The state of each peer that we have heard from or sent to.
#[derive(Default)]
pub(super) struct Peers {
    pub states: Vec<Option<Box<PeerState>>>,
    /// Each sender's share of the limit.
    pub window: usize,
    /// The peers for which there is something to send.
    pub busy: Vec<Peer>,
}

impl Peers {
    #[inline]
    pub fn get(&mut self, peer: Peer) -> &mut PeerState {
        if !matches!(self.states.get(peer.index()), Some(Some(_))) {
            return self.add(peer);
        }
        self.states[peer.index()].as_mut().expect("it is there")
    }

    #[cold]
    fn add(&mut self, peer: Peer) -> &mut PeerState {
        self.states.resize_with(self.states.len().max(peer.index() + 1), || None);
        self.states[peer.index()]
            .insert(Box::new(PeerState { credit: self.window, ..PeerState::default() }))
    }

    /// A peer's state, for a caller that is about to give it work.
    pub fn with_work(&mut self, peer: Peer) -> &mut PeerState {
        if !std::mem::replace(&mut self.get(peer).is_listed_busy, true) {
            self.busy.push(peer);
        }
        self.get(peer)
    }

    #[inline]
    pub fn any_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    pub fn forget_idle(&mut self) {
        self.busy.retain(|peer| {
            self.states[peer.index()].as_mut().is_some_and(|state| {
                state.is_listed_busy = state.has_work();
                state.is_listed_busy
            })
        });
    }
}
