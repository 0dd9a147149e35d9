//! The queue behind both halves of matching: posted receives, and unexpected messages.
//!
//! MPI's rule is the same for both: of the entries that match, take the oldest. The match is nearly
//! always at the front, so a queue starts as a plain list. If a search has to look further than a
//! few entries, they are all filed in an index, once, and no search walks past them again.
//! `search.rs` has the long searches, probes and cancels.

mod index;
mod search;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::hash::Hash;

use self::index::{Filed, Index};
use crate::{Envelope, Pattern};

/// How many entries a search looks at before it builds the index.
const SHORT: usize = 8;

/// One side of a match: a receive's [`Pattern`] or a message's [`Envelope`].
pub trait Key: Filed<Self::Other> + Copy + Eq + Hash {
    /// The other side.
    type Other: Key;
    /// Would the receive take the message?
    fn matches(&self, other: &Self::Other) -> bool;
}

impl Key for Pattern {
    type Other = Envelope;

    #[inline]
    fn matches(&self, envelope: &Envelope) -> bool {
        self.accepts(envelope)
    }
}

impl Key for Envelope {
    type Other = Pattern;

    #[inline]
    fn matches(&self, pattern: &Pattern) -> bool {
        pattern.accepts(self)
    }
}

/// Posted receives by [`Pattern`], or unexpected messages by [`Envelope`], each with a value.
pub struct MatchQueue<K, V> {
    /// Oldest first, and all younger than those in `filed`.
    recent: VecDeque<(K, V)>,
    filed: Index<K, V>,
}

impl<K: Key, V> Default for MatchQueue<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Key, V> MatchQueue<K, V> {
    /// An empty queue.
    pub fn new() -> Self {
        MatchQueue { recent: VecDeque::new(), filed: Index::new() }
    }

    /// Adds the youngest entry.
    #[inline]
    pub fn push(&mut self, key: K, value: V) {
        self.recent.push_back((key, value));
    }

    /// Is nothing waiting?
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.filed.len == 0
    }

    /// The entry that [`MatchQueue::take`] would remove.
    pub fn peek(&mut self, wanted: &K::Other) -> Option<&(K, V)> {
        if self.filed.len > 0 || self.recent.len() > SHORT {
            return self.peek_in_long_queue(wanted);
        }
        self.recent.iter().find(|(key, _)| key.matches(wanted))
    }

    /// Removes the oldest entry that matches.
    #[inline]
    pub fn take(&mut self, wanted: &K::Other) -> Option<(K, V)> {
        if self.filed.len > 0 {
            return self.take_from_long_queue(wanted);
        }
        match self.recent.iter().take(SHORT).position(|(key, _)| key.matches(wanted)) {
            Some(0) => self.recent.pop_front(),
            Some(position) => self.recent.remove(position),
            None if self.recent.len() <= SHORT => None,
            None => self.take_from_long_queue(wanted),
        }
    }
}
