//! The queue behind both halves of matching: posted receives, and unexpected messages.
//!
//! MPI's rule is the same for both: of the entries that match, take the oldest. The match is nearly
//! always at the front, so a queue starts as a plain list. If a search has to look further than a
//! few entries, they are all filed in an index, once, and no search walks past them again.

mod index;

use std::collections::VecDeque;
use std::hash::Hash;

use self::index::Index;
use crate::{Envelope, Pattern};

/// How many entries a search looks at before it builds the index.
const SHORT: usize = 8;

/// One side of a match: a receive's [`Pattern`] or a message's [`Envelope`].
pub trait Key: Copy + Eq + Hash {
    /// The other side.
    type Other: Key;
    /// Would the receive take the message?
    fn matches(&self, other: &Self::Other) -> bool;
    /// Every key that matches `other`, unless a wildcard leaves them open.
    fn all_that_match(other: &Self::Other) -> Option<impl Iterator<Item = Self>>;
    /// A pattern with a wildcard matches the envelopes that list it here.
    fn wildcards(self) -> impl Iterator<Item = Pattern>;
}

impl Key for Pattern {
    type Other = Envelope;

    #[inline]
    fn matches(&self, envelope: &Envelope) -> bool {
        self.accepts(envelope)
    }

    fn all_that_match(&envelope: &Envelope) -> Option<impl Iterator<Item = Pattern>> {
        Some(envelope.wildcards().chain([envelope.into()]))
    }

    fn wildcards(self) -> impl Iterator<Item = Pattern> {
        [self].into_iter()
    }
}

impl Key for Envelope {
    type Other = Pattern;

    #[inline]
    fn matches(&self, pattern: &Pattern) -> bool {
        pattern.accepts(self)
    }

    fn all_that_match(pattern: &Pattern) -> Option<impl Iterator<Item = Envelope>> {
        let &Pattern { context, source, tag } = pattern;
        Some([Envelope { context, source: source?, tag: tag? }].into_iter())
    }

    fn wildcards(self) -> impl Iterator<Item = Pattern> {
        let Envelope { context, source, tag } = self;
        [(Some(source), None), (None, Some(tag)), (None, None)]
            .map(|(source, tag)| Pattern { context, source, tag })
            .into_iter()
    }
}

/// Posted receives by [`Pattern`], or unexpected messages by [`Envelope`], each with a value.
pub struct MatchQueue<K, V> {
    /// Oldest first, and all younger than those in `filed`.
    recent: VecDeque<(K, V)>,
    filed: Index<K, V>,
}

#[derive(Clone, Copy)]
enum Place<K> {
    Recent(usize),
    /// So far along this key's line.
    Filed(K, usize),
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

    /// Every entry, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.filed.entries().chain(&self.recent)
    }

    /// Removes the oldest entry that matches.
    // ANCHOR: take
    #[inline]
    pub fn take(&mut self, wanted: &K::Other) -> Option<(K, V)> {
        let is_in_front = self.filed.len == 0 && self.recent.front()?.0.matches(wanted);
        if !is_in_front {
            self.bring_to_front(*wanted)?;
        }
        self.recent.pop_front()
    }

    #[inline(never)]
    fn bring_to_front(&mut self, wanted: K::Other) -> Option<()> {
        let place = self.search(&wanted)?;
        let entry = self.remove(place)?;
        self.recent.push_front(entry);
        Some(())
    }
    // ANCHOR_END: take

    /// The entry that [`MatchQueue::take`] would remove.
    pub fn peek(&mut self, wanted: &K::Other) -> Option<&(K, V)> {
        match self.search(wanted)? {
            Place::Recent(position) => self.recent.get(position),
            Place::Filed(key, _) => self.filed.first(key),
        }
    }

    /// Removes a particular entry, for a cancel. It walks the whole queue.
    pub fn withdraw(&mut self, is_it: impl Fn(&V) -> bool) -> Option<(K, V)> {
        let filed = self.filed.find(&is_it).map(|(key, place)| Place::Filed(key, place));
        let recent = || self.recent.iter().position(|(_, value)| is_it(value)).map(Place::Recent);
        self.remove(filed.or_else(recent)?)
    }

    fn search(&mut self, wanted: &K::Other) -> Option<Place<K>> {
        if self.filed.len > 0
            && let Some(key) = self.filed.search(wanted)
        {
            return Some(Place::Filed(key, 0));
        }
        match self.recent.iter().take(SHORT).position(|(key, _)| key.matches(wanted)) {
            Some(position) => Some(Place::Recent(position)),
            None if self.recent.len() <= SHORT => None,
            None => {
                self.recent.drain(..).for_each(|(key, value)| self.filed.push(key, value));
                self.filed.search(wanted).map(|key| Place::Filed(key, 0))
            }
        }
    }

    fn remove(&mut self, place: Place<K>) -> Option<(K, V)> {
        let entry = match place {
            Place::Recent(position) => return self.recent.remove(position),
            Place::Filed(key, place) => self.filed.remove(key, place)?,
        };
        // A few long-lived entries must not make every later search go through the index.
        if self.filed.len <= SHORT / 2 {
            self.filed.take_all().rev().for_each(|entry| self.recent.push_front(entry));
        }
        Some(entry)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn envelope(random: &mut fastrand::Rng) -> Envelope {
        Envelope { context: random.u64(..2), source: random.u32(..4), tag: random.i32(0..6) }
    }

    fn pattern(random: &mut fastrand::Rng) -> Pattern {
        let envelope = envelope(random);
        envelope.wildcards().nth(random.usize(..8)).unwrap_or(envelope.into())
    }

    /// Grows and shrinks a queue beside a list that is scanned from the front.
    fn agrees_with_a_scan<K: Key>(
        key: fn(&mut fastrand::Rng) -> K,
        other: fn(&mut fastrand::Rng) -> K::Other,
    ) {
        let mut random = fastrand::Rng::with_seed(3);
        let (mut queue, mut list) = (MatchQueue::new(), Vec::new());
        for step in 0..20_000 {
            let pushes_in_ten = if step / 500 % 2 == 0 { 6 } else { 1 };
            if random.u8(..10) < pushes_in_ten {
                list.push((key(&mut random), step));
                queue.push(list[list.len() - 1].0, step);
            } else if random.u8(..20) == 0 && !list.is_empty() {
                let (_, victim) = list.remove(random.usize(..list.len()));
                assert_eq!(queue.withdraw(|&value| value == victim).unwrap().1, victim);
            } else {
                let wanted = other(&mut random);
                let position = list.iter().position(|(key, _)| key.matches(&wanted));
                let expected = position.map(|position| list.remove(position).1);
                assert_eq!(queue.peek(&wanted).map(|entry| entry.1), expected);
                assert_eq!(queue.take(&wanted).map(|entry| entry.1), expected);
            }
            assert_eq!(queue.is_empty(), list.is_empty());
            if step % 50 == 0 {
                assert!(queue.iter().eq(&list), "at step {step}");
            }
        }
    }

    #[test]
    fn a_message_gets_the_oldest_receive_that_accepts_it() {
        agrees_with_a_scan(pattern, envelope);
    }

    #[test]
    fn a_receive_gets_the_oldest_message_that_it_accepts() {
        agrees_with_a_scan(envelope, pattern);
    }
}
