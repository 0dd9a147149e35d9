//! Matching with two lists, oldest first. Nothing in one list ever fits anything in the other.

use std::collections::VecDeque;

use glass_exercise::mtl::Matching;
use glass_pml::{Envelope, Pattern};

pub struct Queues<R, M> {
    // One list for all receives, with wildcards or without: only their age decides between them.
    posted: VecDeque<(Pattern, R)>,
    unexpected: VecDeque<(Envelope, M)>,
}

/// `None` is a wildcard. The context has none, and that keeps communicators apart.
fn fits(pattern: &Pattern, envelope: &Envelope) -> bool {
    let source_fits = pattern.source.is_none() || pattern.source == Some(envelope.source);
    let tag_fits = pattern.tag.is_none() || pattern.tag == Some(envelope.tag);
    pattern.context == envelope.context && source_fits && tag_fits
}

impl<R, M> Queues<R, M> {
    pub fn empty() -> Self {
        Queues { posted: VecDeque::new(), unexpected: VecDeque::new() }
    }

    /// A probe and a receive must agree, so they share one search.
    fn oldest_message(&self, pattern: &Pattern) -> Option<usize> {
        self.unexpected.iter().position(|(envelope, _)| fits(pattern, envelope))
    }
}

impl<R, M> Matching<R, M> for Queues<R, M> {
    fn post(&mut self, pattern: Pattern, receive: R) -> Option<(R, M)> {
        let Some(place) = self.oldest_message(&pattern) else {
            self.posted.push_back((pattern, receive));
            return None;
        };
        // `remove` keeps the others in order. A swap with the last would be quicker, and would not.
        let (_, message) = self.unexpected.remove(place)?;
        Some((receive, message))
    }

    fn arrive(&mut self, envelope: Envelope, message: M) -> Option<(R, M)> {
        let oldest = self.posted.iter().position(|(pattern, _)| fits(pattern, &envelope));
        let Some(place) = oldest else {
            self.unexpected.push_back((envelope, message));
            return None;
        };
        let (_, receive) = self.posted.remove(place)?;
        Some((receive, message))
    }

    fn probe(&mut self, pattern: Pattern) -> Option<&M> {
        self.oldest_message(&pattern).map(|place| &self.unexpected[place].1)
    }

    fn cancel(&mut self, is_it: &dyn Fn(&R) -> bool) -> Option<R> {
        // A receive that has matched is not here any more, and so cannot be cancelled.
        let place = self.posted.iter().position(|(_, receive)| is_it(receive))?;
        self.posted.remove(place).map(|(_, receive)| receive)
    }
}
