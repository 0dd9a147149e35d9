//! Searching a queue of any length: for a match, a probe or a cancel.

use super::index::{Id, Ticket, count_step};
use super::{Key, MatchQueue, SHORT};

#[derive(Clone, Copy)]
enum Place<K> {
    Recent(usize),
    Filed(K, Ticket),
}

impl<K: Key, V> MatchQueue<K, V> {
    /// Every entry, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.filed.entries().chain(&self.recent)
    }

    pub(super) fn peek_in_long_queue(&mut self, wanted: &K::Other) -> Option<&(K, V)> {
        match self.search(wanted)? {
            Place::Recent(position) => self.recent.get(position),
            Place::Filed(key, _) => self.filed.first(key),
        }
    }

    /// Removes a particular entry. It walks the whole queue, which [`MatchQueue::withdraw_by_id`]
    /// does not.
    pub fn withdraw(&mut self, is_it: impl Fn(&V) -> bool) -> Option<(K, V)> {
        let is_it = |value: &V| {
            count_step();
            is_it(value)
        };
        let filed = self.filed.find(is_it).map(|(key, ticket)| Place::Filed(key, ticket));
        let recent = || self.recent.iter().position(|(_, value)| is_it(value)).map(Place::Recent);
        self.remove(filed.or_else(recent)?)
    }

    /// Removes the entry whose value has this `id`, for a cancel. No two entries may have the same,
    /// and every call on one queue must pass the same `id_of`.
    pub fn withdraw_by_id(&mut self, id: Id, id_of: fn(&V) -> Id) -> Option<(K, V)> {
        if self.filed.len == 0 && self.recent.len() <= SHORT {
            return self.withdraw(|value| id_of(value) == id);
        }
        self.file_recent();
        let (key, ticket) = self.filed.find_by_id(id, id_of)?;
        self.remove(Place::Filed(key, ticket))
    }

    #[inline(never)]
    pub(super) fn take_from_long_queue(&mut self, wanted: &K::Other) -> Option<(K, V)> {
        let place = self.search(wanted)?;
        self.remove(place)
    }

    fn search(&mut self, wanted: &K::Other) -> Option<Place<K>> {
        if self.filed.len > 0
            && let Some((key, ticket)) = self.filed.search(wanted)
        {
            return Some(Place::Filed(key, ticket));
        }
        match self.recent.iter().take(SHORT).position(|(key, _)| key.matches(wanted)) {
            Some(position) => Some(Place::Recent(position)),
            None if self.recent.len() <= SHORT => None,
            None => {
                self.file_recent();
                self.filed.search(wanted).map(|(key, ticket)| Place::Filed(key, ticket))
            }
        }
    }

    fn file_recent(&mut self) {
        self.recent.drain(..).for_each(|(key, value)| self.filed.push(key, value));
    }

    fn remove(&mut self, place: Place<K>) -> Option<(K, V)> {
        let entry = match place {
            Place::Recent(position) => return self.recent.remove(position),
            Place::Filed(key, ticket) => self.filed.remove(key, ticket)?,
        };
        // A few long-lived entries must not make every later search go through the index.
        if self.filed.len <= SHORT / 2 {
            self.filed.take_all().rev().for_each(|entry| self.recent.push_front(entry));
        }
        Some(entry)
    }
}
