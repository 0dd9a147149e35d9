//! The provider keeps a message that matches no receive, and says nothing. Mostly the receive comes
//! soon and finds it there. Otherwise we fetch it into a queue of our own, where:
//!
//! - a probe, a cancel or a deadlock report can see its whole envelope;
//! - a receive that the provider had no room for can get it;
//! - it holds nothing up. The provider `tcp` stops reading from a peer after 64 such messages.

use glass_btl::{Event, Result};

use super::OfiMtl;
use super::arrive::Arrival;
use super::fabric::Filter;
use super::packet::Header;
use crate::Pattern;

impl OfiMtl {
    /// Fetches the oldest unmatched message that `filter` accepts. Was there one?
    // ANCHOR: fetch
    pub(super) fn fetch(&mut self, filter: Filter) -> Result<bool> {
        let has_one =
            self.has_room(false) && self.endpoint.peek(filter).map_err(|why| self.broken(&why))?;
        let is_coming = has_one && self.post(filter, None, None)?.is_some();
        self.receives.strays += usize::from(is_coming);
        Ok(is_coming)
    }
    // ANCHOR_END: fetch

    /// Brings a message for a probe into our queue, if the provider has one.
    pub(super) fn look_for(&mut self, pattern: Pattern) -> Result<()> {
        if self.unexpected.peek(&pattern).is_none() && self.fetch(self.tags.filter(pattern))? {
            self.poll()?;
            // It waits for its turn behind its sender's earlier messages.
            while self.links.early > 0 && self.fetch(self.tags.any_message())? {
                self.poll()?;
            }
        }
        Ok(())
    }

    /// Is something known to wait for a message that the provider would keep to itself?
    pub(super) fn misses_a_message(&self) -> bool {
        self.links.early > 0 || !self.receives.waiting.is_empty() || !self.recalls.is_empty()
    }

    pub(super) fn keep_unexpected(&mut self, arrival: Arrival) {
        let (from, Header { sequence, context, tag, len, .. }) = (arrival.from, arrival.header);
        let bytes = len as usize;
        self.runtime.events.emit(|| Event::Unexpected { from, sequence, context, tag, bytes });
        self.unexpected.push(arrival.header.envelope(), arrival);
    }
}
