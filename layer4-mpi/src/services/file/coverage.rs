//! Which bytes of an aggregator's buffer some rank has filled: a bit for each.

use std::ops::Range;

const BITS: usize = u64::BITS as usize;

pub struct Coverage(Vec<u64>);

impl Coverage {
    pub fn of(len: usize) -> Coverage {
        // The last bit is never set, so every run has an end.
        Coverage(vec![0; len / BITS + 1])
    }

    pub fn mark(&mut self, mut bytes: Range<usize>) {
        while !bytes.is_empty() {
            let (word, bit) = (bytes.start / BITS, bytes.start % BITS);
            let count = bytes.len().min(BITS - bit);
            self.0[word] |= u64::MAX >> (BITS - count) << bit;
            bytes.start += count;
        }
    }

    /// The longest runs of marked bytes, in order.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = self.next(end, true)?;
            end = self.next(start, false)?;
            Some(start..end)
        })
    }

    fn next(&self, from: usize, is_marked: bool) -> Option<usize> {
        let (first, flip) = (from / BITS, if is_marked { 0 } else { u64::MAX });
        (first..self.0.len()).find_map(|word| {
            let skipped = if word == first { from % BITS } else { 0 };
            let found = (self.0[word] ^ flip) >> skipped << skipped;
            (found != 0).then(|| word * BITS + found.trailing_zeros() as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn the_runs_are_just_the_marked_bytes() {
        let mut random = fastrand::Rng::with_seed(5);
        for len in 1..400 {
            let (mut coverage, mut marked) = (Coverage::of(len), vec![false; len]);
            for _ in 0..random.usize(..6) {
                let start = random.usize(..len);
                let bytes = start..random.usize(start..=len.min(start + 140));
                coverage.mark(bytes.clone());
                marked[bytes].fill(true);
            }
            let runs = Vec::from_iter(coverage.runs());
            assert!(runs.windows(2).all(|two| two[0].end < two[1].start), "{runs:?}");
            let expected = Vec::from_iter((0..len).filter(|&byte| marked[byte]));
            assert_eq!(Vec::from_iter(runs.into_iter().flatten()), expected);
        }
    }
}
