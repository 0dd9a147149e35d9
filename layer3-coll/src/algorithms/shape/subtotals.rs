//! Combining in the fixed order on one rank, while the values arrive in another.

use glass_pml::Buffer;
use smallvec::SmallVec;

use super::settle;
use crate::order::Order;
use crate::{Reduction, Team};

/// The finished subtrees of [`Order::reduction`] whose siblings are not finished yet. If values come
/// in ring order, there are at most two at each level of the tree.
pub(crate) struct Subtotals<'a> {
    team: &'a Team<'a>,
    op: &'a Reduction,
    result: &'a Buffer,
    finished: SmallVec<[(Order, Buffer); 4]>,
}

impl<'a> Subtotals<'a> {
    /// `result` is written only when the last value is added.
    pub fn new(team: &'a Team, op: &'a Reduction, result: &'a Buffer) -> Subtotals<'a> {
        Subtotals { team, op, result, finished: SmallVec::new() }
    }

    /// Adds `rank`'s value, which may be overwritten unless it is this rank's own.
    pub fn add(&mut self, rank: usize, mut value: Buffer) {
        let (size, me) = (self.team.size(), self.team.rank());
        for (ours, sibling) in Order::reduction(size).path_up_from(rank) {
            let Some(place) = self.finished.iter().position(|(tree, _)| *tree == sibling) else {
                return self.finished.push((ours, value));
            };
            let mut operands =
                [(ours.ranks(), value), (sibling.ranks(), self.finished.remove(place).1)];
            operands.sort_by_key(|(ranks, _)| ranks.start);
            let [(left_ranks, left), (right_ranks, right)] = &operands;
            value = if left_ranks.len() + right_ranks.len() == size {
                self.result.clone()
            } else if *right_ranks == (me..me + 1) {
                left.clone()
            } else {
                right.clone()
            };
            self.team.combine(self.op, left, right, &value);
        }
        settle(&value, self.result);
    }
}
