//! Context ids: every member must reach the same one, and no process may hold it twice.
//!
//! A call that all of a communicator's ranks make needs no message. They all hash the parent's id
//! with its count of children, which is the same everywhere because collective calls are made in
//! one order. Where there is no such parent, a leader makes up an id and sends it.
//!
//! An id is never used again, so a late message cannot reach a newer communicator. Ids have 63
//! bits: a process that holds 100,000 communicators has a chance of 1 in 2 billion of a clash.

use super::Communicator;
use crate::objects::rank::Rank;

// Words that keep other ids apart from children's, whose counts never get so high.
pub(super) const LOCAL_SIDE: u64 = u64::MAX;
pub(super) const TAGGED: u64 = u64::MAX - 1;
pub(super) const NAMED: u64 = u64::MAX - 2;
const MADE_UP: u64 = u64::MAX - 3;
pub const PARTITIONED: u64 = u64::MAX - 4;
pub const FINALIZING: u64 = u64::MAX - 5;
pub const INQUIRY: u64 = u64::MAX - 16;
pub const LAST_BARRIER: u64 = u64::MAX - 17;

/// The id that stands for these words. Its lowest bit is clear, and left for collectives.
// ANCHOR: derive
pub fn derive(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |id, word| scramble(scramble(id) ^ word)) & !1
}

impl Communicator {
    /// The id of the next child. Every rank must ask, even one that will not be in it.
    pub fn next_context(&self) -> u64 {
        let older_children = self.children.replace(self.children.get() + 1);
        derive([self.context, older_children])
    }
}
// ANCHOR_END: derive

impl Rank {
    /// An id for a leader to propose. No other process, and no later call, makes up the same one.
    pub(super) fn fresh_context(&self) -> u64 {
        let modex = &self.progress.runtime().modex;
        let me = modex.name_of(modex.me());
        let earlier = self.contexts_made_up.replace(self.contexts_made_up.get() + 1);
        derive([MADE_UP, me.job, me.rank, earlier])
    }
}

/// One step of SplitMix64. No two inputs give one output, and each bit affects all the others.
fn scramble(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_family_tree_has_no_id_twice() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut family = vec![(0, 0), (2, 0)];
        let mut seen = HashSet::from([0, 2]);
        for _ in 0..100_000 {
            let place =
                if random.bool() { random.usize(..2) } else { random.usize(..family.len()) };
            let (parent, children) = &mut family[place];
            let dup = derive([*parent, *children]);
            *children += 1;
            let child = if random.bool() { dup } else { derive([dup, random.u64(..3)]) };
            assert!(child % 2 == 0 && seen.insert(child));
            family.push((child, 0));
        }
    }
}
