//! Buffers that hold a block for each rank.

use std::ops::Range;
use std::rc::Rc;

use glass_pml::Buffer;

use crate::Team;

/// Where a run of bytes is cut into blocks.
#[derive(Clone)]
pub(crate) enum Cuts {
    /// Blocks of `each` units; the first `longer` of them have one more.
    Even { unit: usize, each: usize, longer: usize },
    /// Where each block starts, and then where the last ends.
    At(Rc<[usize]>),
}

impl Cuts {
    /// Cuts `len` bytes as evenly as whole `unit`s allow.
    #[inline]
    pub fn even(len: usize, parts: usize, unit: usize) -> Cuts {
        Cuts::Even { unit, each: len / unit / parts, longer: len / unit % parts }
    }

    pub fn of_lengths(lengths: impl Iterator<Item = usize>) -> Cuts {
        let ends = lengths.scan(0, |end, len| {
            *end += len;
            Some(*end)
        });
        Cuts::At([0].into_iter().chain(ends).collect())
    }

    /// The bytes of a run of blocks.
    #[inline]
    pub fn bytes(&self, blocks: Range<usize>) -> Range<usize> {
        let start_of = |block: usize| match *self {
            Cuts::Even { unit, each, longer } => (block * each + block.min(longer)) * unit,
            Cuts::At(ref starts) => starts[block],
        };
        start_of(blocks.start)..start_of(blocks.end)
    }

    /// A run of `whole`'s blocks.
    #[inline]
    pub fn span(&self, whole: &Buffer, blocks: Range<usize>) -> Buffer {
        whole.slice(self.bytes(blocks))
    }

    #[inline]
    pub fn block(&self, whole: &Buffer, block: usize) -> Buffer {
        self.span(whole, block..block + 1)
    }
}

/// A block for each rank. It lets one algorithm serve an operation and its v and w forms.
pub(crate) enum Blocks<'a> {
    Cut(&'a Buffer, Cuts),
    Listed(&'a [Buffer]),
}

impl<'a> Blocks<'a> {
    #[inline]
    pub fn even(whole: &'a Buffer, parts: usize) -> Blocks<'a> {
        Blocks::Cut(whole, Cuts::even(whole.len(), parts, 1))
    }

    pub fn of_lengths(whole: &'a Buffer, lengths: &[usize]) -> Blocks<'a> {
        Blocks::Cut(whole, Cuts::of_lengths(lengths.iter().copied()))
    }

    #[inline]
    pub fn block(&self, rank: usize) -> Buffer {
        match self {
            Blocks::Cut(whole, cuts) => cuts.block(whole, rank),
            Blocks::Listed(blocks) => blocks[rank].clone(),
        }
    }

    /// The bytes in the longest.
    #[inline]
    pub fn longest(&self) -> usize {
        match self {
            Blocks::Cut(_, cuts @ Cuts::Even { .. }) => cuts.bytes(0..1).len(),
            Blocks::Cut(_, Cuts::At(starts)) => {
                starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
            }
            Blocks::Listed(blocks) => blocks.iter().map(Buffer::len).max().unwrap_or(0),
        }
    }

    /// Room for these blocks in which several can travel as one message: their own, if possible.
    pub fn end_to_end(&self, team: &Team) -> EndToEnd<'a> {
        match *self {
            Blocks::Cut(whole, ref cuts) => {
                EndToEnd { whole: whole.clone(), cuts: cuts.clone(), destinations: &[] }
            }
            Blocks::Listed(destinations) => {
                let cuts = Cuts::of_lengths(destinations.iter().map(Buffer::len));
                EndToEnd {
                    whole: team.scratch(cuts.bytes(0..destinations.len()).end),
                    cuts,
                    destinations,
                }
            }
        }
    }
}

impl<'a> From<&'a Vec<Buffer>> for Blocks<'a> {
    #[inline]
    fn from(blocks: &'a Vec<Buffer>) -> Blocks<'a> {
        Blocks::Listed(blocks)
    }
}

/// Blocks that are being received into one run of bytes.
pub(crate) struct EndToEnd<'a> {
    pub whole: Buffer,
    cuts: Cuts,
    /// Where the blocks belong, if `whole` is only scratch.
    destinations: &'a [Buffer],
}

impl EndToEnd<'_> {
    pub fn blocks(&self) -> Blocks<'_> {
        Blocks::Cut(&self.whole, self.cuts.clone())
    }

    pub fn span(&self, blocks: Range<usize>) -> Buffer {
        self.cuts.span(&self.whole, blocks)
    }

    /// The bytes in `count` blocks from `first` on, going round a ring of `size` blocks.
    pub fn bytes_round(&self, first: usize, count: usize, size: usize) -> usize {
        let end = first + count;
        self.cuts.bytes(first..end.min(size)).len()
            + self.cuts.bytes(0..end.saturating_sub(size)).len()
    }

    pub fn is_scratch(&self) -> bool {
        !self.destinations.is_empty()
    }

    /// Moves the blocks to where they belong, unless they are there.
    pub fn deliver(&self, team: &Team) {
        for (rank, destination) in self.destinations.iter().enumerate() {
            team.copy(&self.cuts.block(&self.whole, rank), destination);
        }
    }
}

/// Copies `from` so that it starts `by` bytes into `into`, and carries on at the beginning.
pub(crate) fn rotate(team: &Team, from: &Buffer, into: &Buffer, by: usize) {
    let len = from.len();
    team.copy(&from.slice(0..len - by), &into.slice(by..len));
    team.copy(&from.slice(len - by..len), &into.slice(0..by));
}
