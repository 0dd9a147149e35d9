//! Noticing a peer that has failed, or that the provider cannot reach.
//!
//! A provider need not say. Many refuse a send in the same words whether the peer is computing, dead
//! or behind a firewall. So the BTLs stay open beside it. No message goes over them, but a rank that
//! is idle asks its peers how much they have got. The `tcp` BTL then reports a dead peer in its own
//! way, and a peer that keeps answering, and never gets any more, is out of the provider's reach.
//!
//! The same BTLs tell collectives and windows which ranks share memory, and wake those ranks.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use glass_bml::Bml;
use glass_btl::{Error, Fragment, Parcel, Payload, Peer, Result, Runtime, Sent, open_btls};
use glass_os::Instant;

use super::OfiMtl;
use super::choice::PEER_TIMEOUT;
use crate::Traffic;

/// How many packets and pieces have you got from me?
const QUESTION: u8 = 0x87;
/// So many, as a `u64`.
const ANSWER: u8 = 0x88;
/// A rank asks when it has had no traffic for this long, and again after each such time.
const INTERVAL: Duration = Duration::from_secs(1);

pub struct Lifeline {
    pub bml: Bml,
    /// So many answers in a row without news end the job.
    patience: usize,
    peers: BTreeMap<Peer, Asked>,
    /// When we last thought of asking, and this rank's traffic then.
    last_round: (Instant, Traffic),
}

#[derive(Default)]
struct Asked {
    is_awaited: bool,
    /// Its latest answer, and how often it has repeated that though more had been sent.
    received: Option<u64>,
    repeats: usize,
}

impl Lifeline {
    pub fn open(runtime: &Rc<Runtime>) -> Result<Lifeline> {
        Ok(Lifeline {
            bml: Bml::new(runtime.clone(), open_btls(runtime)?),
            patience: runtime.params.size(&PEER_TIMEOUT)?,
            peers: BTreeMap::new(),
            last_round: (Instant::now(), Traffic::default()),
        })
    }

    fn send(&mut self, to: Peer, tag: u8, header: &[u8]) -> Result<bool> {
        let fragment = Fragment { tag, header, payload: Payload::Bytes(&[]) };
        Ok(self.bml.endpoint(to).is_ok()
            && self.bml.send(to, fragment).map_err(explain)? != Sent::Full)
    }
}

/// A peer that refuses the lifeline has most likely ended, which is no fault once both ranks are in
/// `MPI_Finalize`. But a firewall looks the same, and the user must hear what TCP was wanted for.
pub fn explain(error: Error) -> Error {
    let Error::Unreachable { peer, why } = error else { return error };
    let name = PEER_TIMEOUT.name;
    let why = format!("{why}. The ofi MTL uses TCP only to check on its peers, unless {name} is 0");
    Error::Lost { peer, why }
}

impl OfiMtl {
    /// For a rank that has just found nothing to do: answers its peers, and perhaps asks them.
    pub(super) fn check_on_peers(&mut self) -> Result<()> {
        let mut parcels = Vec::<Parcel>::new();
        self.lifeline.bml.progress(&mut parcels).map_err(explain)?;
        for Parcel { from, tag, header, .. } in parcels {
            match (tag, header.try_into().map(u64::from_le_bytes)) {
                (ANSWER, Ok(received)) => self.answered(from, received)?,
                _ => {
                    let received = self.links.to(from).traffic.received;
                    self.lifeline.send(from, ANSWER, &received.to_le_bytes())?;
                }
            }
        }
        let (then, traffic_then) = self.lifeline.last_round;
        if self.lifeline.patience == 0 || then.elapsed() < INTERVAL {
            return Ok(());
        }
        self.lifeline.last_round = (Instant::now(), self.links.traffic);
        if self.links.traffic.received == traffic_then.received { self.ask_peers() } else { Ok(()) }
    }

    /// Those of other jobs may have ended in good order, and are not asked.
    fn ask_peers(&mut self) -> Result<()> {
        let (modex, lifeline) = (&self.runtime.modex, &mut self.lifeline);
        let is_ours = |peer: Peer| peer != modex.me() && peer.index() < modex.size();
        for (peer, link) in self.links.iter().filter(|(peer, _)| is_ours(*peer)) {
            let asked = lifeline.peers.entry(peer).or_default();
            if !asked.is_awaited && asked.received != Some(link.traffic.sent) {
                let is_awaited = lifeline.send(peer, QUESTION, &[])?;
                lifeline.peers.entry(peer).or_default().is_awaited = is_awaited;
            }
        }
        Ok(())
    }

    fn answered(&mut self, peer: Peer, received: u64) -> Result<()> {
        let asked = self.lifeline.peers.entry(peer).or_default();
        let is_stuck =
            asked.received == Some(received) && received < self.links.to(peer).traffic.sent;
        let repeats = if is_stuck { asked.repeats + 1 } else { 0 };
        *asked = Asked { is_awaited: false, received: Some(received), repeats };
        if repeats < self.lifeline.patience {
            return Ok(());
        }
        let (offer, host) = (self.endpoint.offer(), self.runtime.modex.host_name_of(peer));
        let why = format!(
            "it waits in MPI on {host}, but for {repeats} s nothing that we sent through libfabric's \
             provider {} on {} has reached it; name a card or an interface that leads there in the \
             parameter mtl_ofi_domain, or raise {}",
            offer.provider, offer.domain, PEER_TIMEOUT.name
        );
        Err(Error::Unreachable { peer, why })
    }
}
