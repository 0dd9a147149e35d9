//! Giving a receive to the provider, which matches it.
//!
//! We keep a copy of the posted queue, since the provider's holds only so many receives, matches on
//! a shortened envelope, and cannot be shown in a deadlock report.

use std::collections::BTreeSet;

use foldhash::HashMap;
use glass_btl::{Event, Result};

use super::fabric::{Filter, Key, Memory};
use super::packet::HEADER;
use super::{OfiMtl, Purpose, Ticket};
use crate::{Buffer, MatchQueue, Pattern};

/// The provider gets at most so many of our receives, because each ties up a bounce buffer.
const MOST_POSTED: usize = 128;

/// A receive that has no message yet.
pub struct Receive {
    pub pattern: Pattern,
    pub into: Buffer,
    /// Its operation, while the provider has it.
    pub operation: Option<Key>,
    /// The provider got it in its turn, with a filter that takes no wrong message.
    is_trusted: bool,
    /// The provider will write to `into` itself.
    pub is_in_place: bool,
    pub is_cancelled: bool,
}

#[derive(Default)]
pub struct Receives {
    pub queue: MatchQueue<Pattern, Ticket>,
    pub by_ticket: HashMap<Ticket, Receive>,
    /// The tickets of those that the provider does not have. Older ones have lower numbers.
    pub waiting: BTreeSet<u64>,
    /// The provider's operations that receive messages, and how many of them belong to no receive.
    pub operations: usize,
    pub strays: usize,
    untrusted: usize,
}

impl Receives {
    /// Forgets a receive that has been taken out of the queue.
    pub fn remove(&mut self, ticket: Ticket) -> Receive {
        let receive = self.by_ticket.remove(&ticket).expect("it was in the queue");
        self.untrusted -= usize::from(!receive.is_trusted);
        self.waiting.remove(&ticket.0);
        receive
    }

    /// The provider does not have this receive, and will get it out of turn.
    pub fn make_wait(&mut self, ticket: Ticket) {
        if let Some(receive) = self.by_ticket.get_mut(&ticket) {
            self.untrusted += usize::from(std::mem::take(&mut receive.is_trusted));
            self.waiting.insert(ticket.0);
        }
    }
}

impl OfiMtl {
    // ANCHOR: receive
    pub(super) fn receive(
        &mut self,
        ticket: Ticket,
        pattern: Pattern,
        into: &Buffer,
    ) -> Result<()> {
        if let Some((_, arrival)) = self.unexpected.take(&pattern) {
            return self.matched(ticket, into, arrival, true);
        }
        self.runtime.events.emit(|| Event::Posted { context: pattern.context });
        let is_trusted = self.tags.is_exact(pattern, self.runtime.modex.size());
        let is_in_place = is_trusted && self.may_receive_in_place(into);
        let operation = match self.receives.waiting.is_empty() {
            true => {
                self.post(self.tags.filter(pattern), Some(ticket), is_in_place.then_some(into))?
            }
            false => None,
        };
        self.keep_copy(
            ticket,
            Receive {
                pattern,
                into: into.clone(),
                operation,
                is_trusted,
                is_in_place: is_in_place && operation.is_some(),
                is_cancelled: false,
            },
        );
        Ok(())
    }
    // ANCHOR_END: receive

    fn keep_copy(&mut self, ticket: Ticket, receive: Receive) {
        let (receives, must_wait) = (&mut self.receives, receive.operation.is_none());
        receives.untrusted += usize::from(!receive.is_trusted);
        receives.queue.push(receive.pattern, ticket);
        receives.by_ticket.insert(ticket, receive);
        if must_wait {
            receives.make_wait(ticket);
        }
    }

    /// What the provider writes to the program's buffer cannot be taken back. So its queue must be
    /// the same as ours, and no message may be between the two.
    fn may_receive_in_place(&self, into: &Buffer) -> bool {
        let (limits, receives) = (self.endpoint.limits(), &self.receives);
        let is_in_step = receives.untrusted + receives.strays + self.links.early == 0;
        let is_possible = into.contiguous().is_some() && limits.iov_limit >= 3;
        let is_wanted = !limits.needs_registration && !self.runtime.events.wants_matches_first();
        is_in_step && is_possible && is_wanted
    }

    /// Has the provider receive a message into a bounce buffer. With a `place`, only the header goes
    /// there, and whatever does not fit: providers differ in what they make of a truncated message.
    // ANCHOR: post
    pub(super) fn post(
        &mut self,
        filter: Filter,
        receive: Option<Ticket>,
        place: Option<&Buffer>,
    ) -> Result<Option<Key>> {
        if !self.has_room(receive.is_some()) {
            return Ok(None);
        }
        let longest = HEADER + self.eager_limit;
        let bounce = self.endpoint.bounce(longest)?;
        let runs = match place {
            None => [bounce.slice(0..longest), Memory::default(), Memory::default()],
            Some(into) => {
                let room = into.len().min(longest - HEADER);
                let data = self.endpoint.for_receiving(into.slice(0..room))?;
                [bounce.slice(0..HEADER), data, bounce.slice(HEADER + room..longest)]
            }
        };
        let purpose = Purpose::Message { receive, bounce, is_in_place: place.is_some() };
        let key = self.endpoint.receive(filter, runs, purpose).map_err(|why| self.broken(&why))?;
        self.receives.operations += usize::from(key.is_some());
        Ok(key)
    }
    // ANCHOR_END: post

    /// Receives get a quarter of the provider's queue, so that unexpected messages, pieces and
    /// control packets always find room.
    pub(super) fn has_room(&self, is_for_a_receive: bool) -> bool {
        let Receives { operations, strays, .. } = self.receives;
        let taken = if is_for_a_receive { operations - strays } else { strays };
        taken < (self.endpoint.limits().receives / 4).clamp(1, MOST_POSTED)
    }

    pub(super) fn post_waiting_receives(&mut self) -> Result<()> {
        while let Some(ticket) = self.receives.waiting.first().copied().map(Ticket) {
            let filter = self.tags.filter(self.receives.by_ticket[&ticket].pattern);
            let Some(key) = self.post(filter, Some(ticket), None)? else { break };
            self.receives.waiting.pop_first();
            self.receives.by_ticket.entry(ticket).and_modify(|it| it.operation = Some(key));
        }
        Ok(())
    }
}
