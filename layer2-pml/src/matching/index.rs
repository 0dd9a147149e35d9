//! Where the entries of a long queue are filed, so that no search walks past them.
//!
//! Entries with one key match alike, so they wait in one bucket, and only its first can be the oldest
//! match. Most searches know which keys would do. One with a wildcard does not, and has the firsts
//! listed under each pattern that accepts them. A cancel has every entry listed under its id.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::Key;
use crate::{Envelope, Pattern};

/// A lower one is older.
pub(super) type Ticket = u64;
/// What a cancel calls an entry.
pub(super) type Id = u128;

/// How the index finds a key from `Other`, the other side of a match.
pub trait Filed<Other>: Sized {
    /// Every key that matches `other`, unless a wildcard leaves them open.
    fn all_that_match(other: &Other) -> Option<impl Iterator<Item = Self>>;
    /// A pattern with a wildcard matches the envelopes that list it here.
    fn wildcards(self) -> impl Iterator<Item = Pattern>;
}

impl Filed<Envelope> for Pattern {
    fn all_that_match(&envelope: &Envelope) -> Option<impl Iterator<Item = Pattern>> {
        Some(envelope.wildcards().chain([envelope.into()]))
    }

    fn wildcards(self) -> impl Iterator<Item = Pattern> {
        [self].into_iter()
    }
}

impl Filed<Pattern> for Envelope {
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

/// The entries with one key, oldest first. One that is cancelled leaves a gap, because closing it at
/// once would move all the others. The first is never a gap.
struct Bucket<K, V> {
    entries: VecDeque<(Ticket, Option<(K, V)>)>,
    gaps: usize,
}

impl<K, V> Bucket<K, V> {
    fn first_ticket(&self) -> Option<Ticket> {
        self.entries.front().map(|(ticket, _)| *ticket)
    }

    fn iter(&self) -> impl Iterator<Item = (Ticket, &(K, V))> {
        self.entries.iter().filter_map(|(ticket, entry)| Some((*ticket, entry.as_ref()?)))
    }

    fn remove(&mut self, ticket: Ticket) -> Option<(K, V)> {
        let place = match self.first_ticket()? == ticket {
            true => 0,
            false => self.entries.binary_search_by_key(&ticket, |(ticket, _)| *ticket).ok()?,
        };
        let entry = self.entries[place].1.take()?;
        self.gaps += 1;
        while self.entries.front().is_some_and(|(_, entry)| entry.is_none()) {
            self.entries.pop_front();
            self.gaps -= 1;
        }
        if 2 * self.gaps > self.entries.len() {
            self.gaps = 0;
            self.entries.retain(|(_, entry)| {
                count_step();
                entry.is_some()
            });
        }
        Some(entry)
    }
}

/// The key and ticket of every entry, by its id.
struct Ids<K, V> {
    id_of: fn(&V) -> Id,
    places: HashMap<Id, (K, Ticket)>,
}

impl<K, V> Ids<K, V> {
    fn add(&mut self, key: K, ticket: Ticket, value: &V) {
        count_step();
        self.places.insert((self.id_of)(value), (key, ticket));
    }
}

pub(super) struct Index<K, V> {
    /// None is empty.
    buckets: HashMap<K, Bucket<K, V>>,
    /// Made at the first search with a wildcard.
    firsts: Option<Firsts<K>>,
    /// Made at the first cancel.
    ids: Option<Ids<K, V>>,
    pub len: usize,
    next_ticket: Ticket,
}

impl<K: Key, V> Index<K, V> {
    pub fn new() -> Self {
        Index { buckets: HashMap::default(), firsts: None, ids: None, len: 0, next_ticket: 0 }
    }

    /// Adds the youngest entry.
    pub fn push(&mut self, key: K, value: V) {
        count_step();
        let empty = || Bucket { entries: VecDeque::with_capacity(1), gaps: 0 };
        let (bucket, ticket) = (self.buckets.entry(key).or_insert_with(empty), self.next_ticket);
        if let Some(firsts) = self.firsts.as_mut().filter(|_| bucket.entries.is_empty()) {
            firsts.add(key, ticket);
        }
        if let Some(ids) = &mut self.ids {
            ids.add(key, ticket, &value);
        }
        bucket.entries.push_back((ticket, Some((key, value))));
        (self.len, self.next_ticket) = (self.len + 1, ticket + 1);
    }

    /// The oldest entry that matches.
    pub fn search(&mut self, wanted: &K::Other) -> Option<(K, Ticket)> {
        if let Some(keys) = K::all_that_match(wanted) {
            let first_of = |key| Some((key, self.buckets.get(&key)?.first_ticket()?));
            return keys.filter_map(first_of).min_by_key(|&(_, ticket)| ticket);
        }
        let firsts = self.firsts.get_or_insert_with(|| {
            let mut firsts = Firsts(BTreeMap::new());
            self.buckets.iter().for_each(|(&key, bucket)| firsts.add(key, bucket.entries[0].0));
            firsts
        });
        wanted.wildcards().next().and_then(|pattern| firsts.oldest_under(pattern))
    }

    /// The first entry in a key's bucket.
    pub fn first(&self, key: K) -> Option<&(K, V)> {
        self.buckets.get(&key)?.entries[0].1.as_ref()
    }

    /// Some entry, found by walking them all.
    pub fn find(&self, is_it: impl Fn(&V) -> bool) -> Option<(K, Ticket)> {
        let mut entries = self.buckets.values().flat_map(Bucket::iter);
        entries.find(|(_, (_, value))| is_it(value)).map(|(ticket, &(key, _))| (key, ticket))
    }

    pub fn find_by_id(&mut self, id: Id, id_of: fn(&V) -> Id) -> Option<(K, Ticket)> {
        let ids = self.ids.get_or_insert_with(|| {
            let mut ids = Ids { id_of, places: HashMap::default() };
            for (ticket, (key, value)) in self.buckets.values().flat_map(Bucket::iter) {
                ids.add(*key, ticket, value);
            }
            ids
        });
        ids.places.get(&id).copied()
    }

    pub fn remove(&mut self, key: K, ticket: Ticket) -> Option<(K, V)> {
        let Entry::Occupied(mut bucket) = self.buckets.entry(key) else { return None };
        let was_first = bucket.get().first_ticket() == Some(ticket);
        let entry = bucket.get_mut().remove(ticket)?;
        let next = bucket.get().first_ticket();
        if let Some(firsts) = self.firsts.as_mut().filter(|_| was_first) {
            firsts.remove(key, ticket);
            next.inspect(|&next| firsts.add(key, next));
        }
        if let Some(ids) = &mut self.ids {
            ids.places.remove(&(ids.id_of)(&entry.1));
        }
        if next.is_none() {
            bucket.remove();
        }
        self.len -= 1;
        Some(entry)
    }

    /// Every entry, oldest first.
    pub fn entries(&self) -> impl Iterator<Item = &(K, V)> {
        let mut entries = Vec::from_iter(self.buckets.values().flat_map(Bucket::iter));
        entries.sort_unstable_by_key(|(ticket, _)| *ticket);
        entries.into_iter().map(|(_, entry)| entry)
    }

    /// Takes every entry out, oldest first, and gives the memory back.
    pub fn take_all(&mut self) -> impl DoubleEndedIterator<Item = (K, V)> + use<K, V> {
        let buckets = std::mem::replace(self, Index::new()).buckets;
        let mut entries = Vec::from_iter(buckets.into_values().flat_map(|bucket| bucket.entries));
        entries.sort_unstable_by_key(|(ticket, _)| *ticket);
        entries.into_iter().filter_map(|(_, entry)| entry)
    }
}

/// The first entry of each bucket, under each pattern with a wildcard that accepts it.
struct Firsts<K>(BTreeMap<(Pattern, Ticket), K>);

impl<K: Key> Firsts<K> {
    fn add(&mut self, key: K, ticket: Ticket) {
        self.0.extend(key.wildcards().map(|pattern| ((pattern, ticket), key)));
    }

    fn remove(&mut self, key: K, ticket: Ticket) {
        key.wildcards().for_each(|pattern| _ = self.0.remove(&(pattern, ticket)));
    }

    fn oldest_under(&self, pattern: Pattern) -> Option<(K, Ticket)> {
        let (&(_, ticket), &key) = self.0.range((pattern, 0)..=(pattern, Ticket::MAX)).next()?;
        Some((key, ticket))
    }
}

/// An entry has been visited. The tests count these, to show that the work grows in proportion.
#[inline]
pub(super) fn count_step() {
    #[cfg(test)]
    super::tests::STEPS.set(super::tests::STEPS.get() + 1);
}
