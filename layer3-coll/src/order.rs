//! The one order in which reductions and scans combine the ranks' values.
//!
//! Floating-point addition is not associative, so the order shows in the last bits of a sum. Every
//! algorithm that can be chosen by default therefore evaluates the same expression, unless the
//! operator [is exact](Reduction::is_exact). Lower ranks are always the left operand.
//!
//! **A reduction** over `2^k + r` ranks first pairs off the lowest `2r`. The `2^k` values that are
//! left are combined as a perfect binary tree of neighbours, whatever the root.
//!
//! **A scan** over `n` ranks combines the lowest `2^k < n` as a perfect tree, and the rest by this
//! same rule. So the subtrees of one rank's result serve the ranks above it as well, and
//! `MPI_Exscan` gives a rank what `MPI_Scan` gives the rank below.
//!
//! ```text
//! ranks   reduction                         scan, on the last rank
//!   3     ((0 1) 2)                         ((0 1) 2)
//!   5     (((0 1) 2) (3 4))                 (((0 1) (2 3)) 4)
//!   7     (((0 1) (2 3)) ((4 5) 6))         (((0 1) (2 3)) ((4 5) 6))
//! ```

use std::iter::successors;
use std::mem::MaybeUninit;
use std::ops::Range;

use glass_pml::Buffer;
use smallvec::SmallVec;

use crate::{Reduction, Team};

/// On up to so many ranks, a scan's order is plain left to right.
pub(crate) const LINEAR_SCAN_MAX_RANKS: usize = 3;

/// A binary tree whose leaves are consecutive ranks: an expression, with all its parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Order {
    first: usize,
    count: usize,
    is_scan: bool,
}

impl Order {
    /// The order of a reduction over ranks `0..count`.
    pub fn reduction(count: usize) -> Order {
        Order { first: 0, count, is_scan: false }
    }

    /// The order of a scan over ranks `0..count`: `rank + 1` of them, or `rank` if it is exclusive.
    pub fn scan(count: usize) -> Order {
        Order { first: 0, count, is_scan: true }
    }

    pub fn ranks(self) -> Range<usize> {
        self.first..self.first + self.count
    }

    /// The left and the right operand of the last combination. A single rank has none.
    // ANCHOR: operands
    #[inline]
    pub fn operands(self) -> Option<(Order, Order)> {
        let power = 1 << self.count.checked_ilog2()?;
        let left = match self.is_scan {
            _ if self.count == power => power / 2,
            true => power,
            false => power.min(self.count - power / 2),
        };
        let right = Order { first: self.first + left, count: self.count - left, ..self };
        (left > 0).then_some((Order { count: left, ..self }, right))
    }
    // ANCHOR_END: operands

    /// The subtrees that hold `rank`, from that rank alone upwards, each with its sibling.
    pub fn path_up_from(self, rank: usize) -> impl Iterator<Item = (Order, Order)> {
        let down_from = |tree: Order| {
            let (left, right) = tree.operands()?;
            Some(if rank < right.first { (left, right) } else { (right, left) })
        };
        let path = successors(down_from(self), |&(ours, _)| down_from(ours));
        SmallVec::<[_; 4]>::from_iter(path).into_iter().rev()
    }

    /// Evaluates the whole expression on one rank, which can read every rank's `value`.
    ///
    /// All values are as long as `result`. That is written last, so it may be one of them.
    #[allow(unsafe_code)]
    pub fn evaluate(
        self,
        team: &Team,
        op: &Reduction,
        value: impl Fn(usize) -> Buffer,
        result: &Buffer,
    ) {
        let Some((left, right)) = self.operands() else {
            return result.copy_from(&value(self.first));
        };
        if self.count == 2 {
            return team.combine(op, &value(left.first), &value(right.first), result);
        }
        // One temporary for each level of the tree. For short values, allocating them would take
        // longer than the arithmetic.
        let len = result.len() * self.count.next_power_of_two().ilog2() as usize;
        let mut stack = MaybeUninit::<[u128; 64]>::uninit();
        let spare = match len <= size_of_val(&stack) {
            // SAFETY: `stack` outlives every slice of `spare`, and each is written before it is read.
            true => unsafe { Buffer::from_raw_bytes(stack.as_mut_ptr().cast(), len) },
            false => team.scratch(len),
        };
        let temporary =
            |level: usize| spare.slice(level * result.len()..(level + 1) * result.len());
        let left = left.subtotal(op, &value, &temporary, 0);
        team.combine(op, &left, &right.subtotal(op, &value, &temporary, 1), result);
    }

    /// This subtree's value. It may use the temporaries from `level` on, and ends in the first.
    fn subtotal(
        self,
        op: &Reduction,
        value: &impl Fn(usize) -> Buffer,
        temporary: &impl Fn(usize) -> Buffer,
        level: usize,
    ) -> Buffer {
        let Some((left, right)) = self.operands() else { return value(self.first) };
        let right = right.subtotal(op, value, temporary, level);
        let result = temporary(level);
        op.combine(&left.subtotal(op, value, temporary, level + 1), &right, &result);
        result
    }
}

/// The ranks below `rank`, as the perfect subtrees that a scan combines: one for each set bit of
/// `rank`, nearest first. For rank 7 they are `6..7`, `4..6` and `0..4`.
///
/// Put each in turn to the left of what has been combined so far, starting from the rank's own
/// value, or from nothing for an exclusive scan. That is [`Order::scan`].
pub(crate) fn subtrees_below(rank: usize) -> impl Iterator<Item = Range<usize>> {
    let ending_at = |end: usize| (end > 0).then(|| end & (end - 1)..end);
    successors(ending_at(rank), move |nearer| ending_at(nearer.start))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn spell(order: Order) -> String {
        match order.operands() {
            Some((left, right)) => format!("({} {})", spell(left), spell(right)),
            None => order.first.to_string(),
        }
    }

    #[test]
    fn a_reduction_pairs_off_the_lowest_ranks_and_then_neighbours() {
        let pair = |two: &[String]| format!("({} {})", two[0], two[1]);
        for count in 1..=70_usize {
            let mut values = Vec::from_iter((0..count).map(|rank| rank.to_string()));
            let unpaired = values.split_off(2 * (count - (1 << count.ilog2())));
            values = values.chunks(2).map(pair).chain(unpaired).collect();
            while values.len() > 1 {
                values = values.chunks(2).map(pair).collect();
            }
            assert_eq!(spell(Order::reduction(count)), values[0]);
        }
    }

    #[test]
    fn a_scan_is_the_subtrees_below_a_rank_nearest_first() {
        for rank in 1..70 {
            let subtrees = || {
                subtrees_below(rank).map(|ranks| {
                    spell(Order { first: ranks.start, ..Order::reduction(ranks.len()) })
                })
            };
            let prepend = |total, subtree| format!("({subtree} {total})");
            assert_eq!(subtrees().fold(rank.to_string(), prepend), spell(Order::scan(rank + 1)));
            assert_eq!(subtrees().reduce(prepend), Some(spell(Order::scan(rank))));
        }
    }
}
