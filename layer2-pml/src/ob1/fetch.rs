//! The get protocol: a receiver copies a large message straight out of its sender's memory.
//!
//! Streaming is faster, because it keeps two cores copying, but it needs the sender to be inside an
//! MPI call. So every rendezvous starts as a stream, and a receiver that has waited in vain fetches
//! the rest. That is what lets `MPI_Isend` overlap with computing.

use glass_bml::Bml;
use glass_btl::{Event, Peer, Result};

use super::header::{FETCHED, Offer};
use super::outbox::Outgoing;
use super::{Engine, Stage, Transfer};
use crate::{Request, Status};

impl Engine {
    pub(super) fn remember_fetchable(&mut self, request: Request, offer: Offer) {
        // Sweeping only when the list would grow keeps the cost per message constant.
        if self.fetchable.len() == self.fetchable.capacity() {
            self.fetchable.retain(|&(request, _)| self.requests.active(request).is_some());
            self.fetchable.reserve(self.fetchable.len());
        }
        if offer.address != 0 {
            self.fetchable.push((request, offer));
        }
    }

    /// Fetches every message that is stalled and can be fetched. Did anything move?
    // ANCHOR: fetch
    pub(super) fn fetch_stalled(&mut self, bml: &mut Bml) -> Result<bool> {
        let mut moved = false;
        for (request, offer) in std::mem::take(&mut self.fetchable) {
            let Some(Transfer { buffer, stage: Stage::Receiving { from, status, received } }) =
                self.requests.active(request)
            else {
                continue;
            };
            let (from, status, address) =
                (*from, *status, offer.address.wrapping_add(*received as u64));
            let Some(mut rest) = buffer.lend_mut(*received..status.bytes_received) else {
                continue;
            };
            let was_fetched = bml.get(from, address, rest.bytes())?;
            drop(rest);
            if !was_fetched {
                continue;
            }
            moved = true;
            // Meanwhile the sender may have woken, streamed everything and reused its buffer. Then
            // what we fetched is wrong, but the right pieces are all here, and overwrite it.
            while self.requests.active(request).is_some() && self.poll_btls(bml)? {}
            self.finish_fetched(request, offer);
        }
        Ok(moved)
    }
    // ANCHOR_END: fetch

    fn finish_fetched(&mut self, request: Request, offer: Offer) {
        if let Some(Stage::Receiving { from, status, .. }) =
            self.requests.active(request).map(|it| it.stage)
        {
            let bytes = status.bytes_received;
            self.runtime.events.emit(|| Event::Arrived { from, bytes, fetched: true });
            self.finish_with(request, status, from, Outgoing::new(FETCHED, offer.send));
        }
    }

    /// At the sender, which may have finished streaming already.
    pub(super) fn fetched(&mut self, from: Peer, send: u64) {
        let request = Request(send);
        if let Some(Stage::Offered { to, .. } | Stage::Streaming { to, .. }) =
            self.requests.active(request).map(|it| it.stage)
            && to == from
        {
            self.requests.complete(request, Status::default());
        }
    }
}
