//! What a rank remembers about each peer that it deals with, and how it finds that peer.

use std::collections::{BTreeMap, VecDeque};

use glass_btl::{Error, Peer, Result};

use super::arrive::Arrival;
use super::choice::LOOPBACK;
use super::fabric::{Address, Reach};
use super::send::Outgoing;
use super::signing::Note;
use super::{OfiMtl, Ticket};
use crate::Traffic;

// The lines of a modex entry.
const NAME: &str = "mtl_ofi";
const PROVIDER: &str = "mtl_ofi_provider";
/// Which loopback interface the rank is confined to, if it is.
const CONFINED: &str = "mtl_ofi_loopback";
const EAGER_LIMIT: &str = "mtl_ofi_eager_limit";

/// How to send to a peer.
#[derive(Clone, Copy)]
pub struct Destination {
    pub address: Address,
    /// The smaller of ours and the peer's.
    pub eager_limit: usize,
}

#[derive(Default)]
pub struct Link {
    destination: Option<Destination>,
    /// The sequence numbers of the next message each way.
    pub next_to_send: u32,
    pub next_to_match: u32,
    /// Messages that have been reported ahead of their turn.
    pub early: BTreeMap<u32, Arrival>,
    /// What the provider has had no room for, oldest first.
    pub outbox: VecDeque<Outgoing>,
    /// Rendezvous receives with pieces still to ask for, and how many pieces are on their way.
    pub pulls: VecDeque<Ticket>,
    pub pieces_awaited: usize,
    /// The room that our short messages take up there, and that theirs have freed here.
    pub occupied: usize,
    pub freed: usize,
    /// Packets and pieces: queued for the peer, and come from it.
    pub traffic: Traffic,
    /// The note of the latest packet from the peer.
    pub note: Note,
    is_busy: bool,
}

#[derive(Default)]
pub struct Links {
    by_peer: Vec<Option<Box<Link>>>,
    /// The peers for which something waits to be started.
    pub busy: Vec<Peer>,
    /// The sum over all peers.
    pub traffic: Traffic,
    /// Sends that the provider has taken and not finished.
    pub leaving: usize,
    /// How many messages are early, over all peers.
    pub early: usize,
    /// The peer of the latest packet, either way.
    pub latest: Option<Peer>,
    pub has_recalled: bool,
}

impl Links {
    pub fn to(&mut self, peer: Peer) -> &mut Link {
        if self.by_peer.len() <= peer.index() {
            self.by_peer.resize_with(peer.index() + 1, || None);
        }
        self.by_peer[peer.index()].get_or_insert_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Peer, &Link)> {
        (0..).map(Peer).zip(&self.by_peer).filter_map(|(peer, link)| Some((peer, link.as_deref()?)))
    }

    pub fn count_sent(&mut self, to: Peer) {
        self.to(to).traffic.sent += 1;
        (self.traffic.sent, self.latest) = (self.traffic.sent + 1, Some(to));
    }

    pub fn count_received(&mut self, from: Peer) {
        self.to(from).traffic.received += 1;
        (self.traffic.received, self.latest) = (self.traffic.received + 1, Some(from));
    }

    pub fn mark_busy(&mut self, peer: Peer) {
        if !std::mem::replace(&mut self.to(peer).is_busy, true) {
            self.busy.push(peer);
        }
    }

    /// The busy peers, which then no longer count as busy.
    pub fn take_busy(&mut self) -> Vec<Peer> {
        let busy = std::mem::take(&mut self.busy);
        busy.iter().for_each(|&peer| self.to(peer).is_busy = false);
        busy
    }
}

/// Pretend hosts share one.
fn our_loopback() -> Vec<u8> {
    let (boot, namespace) = glass_os::host_identity();
    [boot.as_bytes(), &namespace.to_le_bytes()].concat()
}

impl OfiMtl {
    pub(super) fn publish(&self) -> Result<()> {
        let (modex, offer) = (&self.runtime.modex, self.endpoint.offer());
        modex.put(NAME, &self.endpoint.name()?);
        modex.put(PROVIDER, offer.provider.as_bytes());
        if offer.domain == LOOPBACK {
            modex.put(CONFINED, &our_loopback());
        }
        modex.put(EAGER_LIMIT, &(self.eager_limit as u64).to_le_bytes());
        Ok(())
    }

    /// The way to `peer`, worked out on first use.
    pub(super) fn reach(&mut self, peer: Peer) -> Result<Destination> {
        if let Some(known) = self.links.to(peer).destination {
            return Ok(known);
        }
        let found = self.look_up(peer)?;
        Ok(*self.links.to(peer).destination.insert(found))
    }

    #[cold]
    fn look_up(&mut self, peer: Peer) -> Result<Destination> {
        let (modex, offer) = (&self.runtime.modex, self.endpoint.offer());
        let (entry, ours) = (modex.entry(peer)?, offer.provider.clone());
        let theirs = String::from_utf8_lossy(entry.get(PROVIDER).unwrap_or(b"none"));
        let host = modex.host_name_of(peer);
        let needs_a_network = match entry.get(CONFINED) {
            Some(loopback) => loopback != our_loopback(),
            None => offer.domain == LOOPBACK && !modex.is_local(peer),
        };
        let why = if theirs != ours {
            format!(
                "its libfabric provider is {theirs}, and ours is {ours}; give every rank the same \
                 libfabric, and the same mtl and mtl_ofi_provider_include parameters"
            )
        } else if !modex.is_local(peer) && offer.limits.reach == Reach::ThisHost {
            format!(
                "it is on {host}, and libfabric's provider {ours} serves only one host; name \
                 another, such as tcp, in the parameter mtl_ofi_provider_include"
            )
        } else if needs_a_network {
            format!(
                "it is on {host}, and one of us uses the loopback interface; name another in the \
                 parameter mtl_ofi_domain"
            )
        } else if let Some(limit) = entry.get(EAGER_LIMIT).and_then(|it| it.try_into().ok())
            && let Some(address) = entry.get(NAME).and_then(|name| self.endpoint.insert(name))
        {
            let eager_limit = self.eager_limit.min(u64::from_le_bytes(limit) as usize);
            return Ok(Destination { address, eager_limit });
        } else {
            format!("it is on {host}, and libfabric's provider {ours} refuses its address")
        };
        Err(Error::Unreachable { peer, why })
    }
}
