//! Where the entries of a long queue are filed, so that no search walks past them.
//!
//! Entries with one key match alike, so they wait in one line, and only its first can be the oldest
//! match. Most searches know which keys would do. One with a wildcard does not, and has the firsts
//! listed under each pattern that accepts them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::Key;
use crate::Pattern;

/// A lower one is older.
type Ticket = u64;
/// The entries with one key, oldest first.
type Line<K, V> = VecDeque<(Ticket, (K, V))>;

pub(super) struct Index<K, V> {
    /// None is empty.
    lines: HashMap<K, Line<K, V>>,
    /// Made at the first search with a wildcard.
    firsts: Option<Firsts<K>>,
    pub len: usize,
    next_ticket: Ticket,
}

impl<K: Key, V> Index<K, V> {
    pub fn new() -> Self {
        Index { lines: HashMap::default(), firsts: None, len: 0, next_ticket: 0 }
    }

    /// Adds the youngest entry.
    pub fn push(&mut self, key: K, value: V) {
        let line = self.lines.entry(key).or_insert_with(|| VecDeque::with_capacity(1));
        if let Some(firsts) = self.firsts.as_mut().filter(|_| line.is_empty()) {
            firsts.add(key, self.next_ticket);
        }
        line.push_back((self.next_ticket, (key, value)));
        (self.len, self.next_ticket) = (self.len + 1, self.next_ticket + 1);
    }

    /// The key of the oldest entry that matches.
    pub fn search(&mut self, wanted: &K::Other) -> Option<K> {
        if let Some(keys) = K::all_that_match(wanted) {
            let first_of = |key| Some((self.lines.get(&key)?[0].0, key));
            return keys.filter_map(first_of).min_by_key(|&(ticket, _)| ticket).map(|(_, key)| key);
        }
        let firsts = self.firsts.get_or_insert_with(|| {
            let mut firsts = Firsts(BTreeMap::new());
            self.lines.iter().for_each(|(&key, line)| firsts.add(key, line[0].0));
            firsts
        });
        wanted.wildcards().next().and_then(|pattern| firsts.oldest_under(pattern))
    }

    /// The first entry in a key's line.
    pub fn first(&self, key: K) -> Option<&(K, V)> {
        Some(&self.lines.get(&key)?[0].1)
    }

    /// Some entry's key, and its place in that line. It walks them all.
    pub fn find(&self, is_it: impl Fn(&V) -> bool) -> Option<(K, usize)> {
        self.lines.iter().find_map(|(&key, line)| {
            Some((key, line.iter().position(|(_, (_, value))| is_it(value))?))
        })
    }

    pub fn remove(&mut self, key: K, place: usize) -> Option<(K, V)> {
        let Entry::Occupied(mut line) = self.lines.entry(key) else { return None };
        let (ticket, entry) = line.get_mut().remove(place)?;
        if let Some(firsts) = self.firsts.as_mut().filter(|_| place == 0) {
            firsts.remove(key, ticket);
            line.get().front().inspect(|(next, _)| firsts.add(key, *next));
        }
        if line.get().is_empty() {
            line.remove();
        }
        self.len -= 1;
        Some(entry)
    }

    /// Every entry, oldest first.
    pub fn entries(&self) -> impl Iterator<Item = &(K, V)> {
        let mut entries = Vec::from_iter(self.lines.values().flatten());
        entries.sort_unstable_by_key(|(ticket, _)| ticket);
        entries.into_iter().map(|(_, entry)| entry)
    }

    /// Takes every entry out, oldest first, and gives the memory back.
    pub fn take_all(&mut self) -> impl DoubleEndedIterator<Item = (K, V)> + use<K, V> {
        let lines = std::mem::replace(self, Index::new()).lines;
        let mut entries = Vec::from_iter(lines.into_values().flatten());
        entries.sort_unstable_by_key(|(ticket, _)| *ticket);
        entries.into_iter().map(|(_, entry)| entry)
    }
}

/// The first entry of each line, under each pattern with a wildcard that accepts it.
struct Firsts<K>(BTreeMap<(Pattern, Ticket), K>);

impl<K: Key> Firsts<K> {
    fn add(&mut self, key: K, ticket: Ticket) {
        self.0.extend(key.wildcards().map(|pattern| ((pattern, ticket), key)));
    }

    fn remove(&mut self, key: K, ticket: Ticket) {
        key.wildcards().for_each(|pattern| _ = self.0.remove(&(pattern, ticket)));
    }

    fn oldest_under(&self, pattern: Pattern) -> Option<K> {
        self.0.range((pattern, 0)..=(pattern, Ticket::MAX)).next().map(|(_, &key)| key)
    }
}
