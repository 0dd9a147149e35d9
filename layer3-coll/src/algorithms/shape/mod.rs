//! The arithmetic that algorithms share: trees, blocks, segments and powers of two.

mod blocks;
mod fold;
mod partial;
mod subtotals;
mod tree;

use std::iter::successors;
use std::ops::Range;

pub(crate) use blocks::{Blocks, Cuts, EndToEnd, rotate};
pub(crate) use fold::Fold;
pub(crate) use partial::{Partial, settle};
pub(crate) use subtotals::Subtotals;
pub(crate) use tree::{Rooted, Tree};

/// 1, 2, 4 and so on, while below `limit`: the distances of a logarithmic algorithm.
#[inline]
pub(crate) fn powers_of_two(limit: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..limit.next_power_of_two().ilog2()).map(|exponent| 1 << exponent)
}

/// Cuts `len` bytes into pieces of about `segment` bytes, each a whole number of `unit`s. There is
/// always at least one piece, and only one if `segment` is 0.
#[inline]
pub(crate) fn segments(
    len: usize,
    segment: usize,
    unit: usize,
) -> impl Iterator<Item = Range<usize>> {
    let step = if segment == 0 { len } else { (segment / unit).max(1) * unit };
    let from = move |start: usize| start..len.min(start.saturating_add(step));
    successors(Some(from(0)), move |last| (last.end < len).then(|| from(last.end)))
}
