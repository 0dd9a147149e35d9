//! Running a power-of-two algorithm on any number of ranks.
//!
//! With `extra` ranks too many, the first `2 * extra` pair up. The even rank of each pair hands its
//! data to the odd one and sits out. Those that are left get *virtual ranks*, still in rank order:
//!
//! ```text
//! rank           0  1  2  3  4  5
//! virtual rank   \  0  \  1  2  3
//! ```

use std::ops::Range;

use glass_pml::Buffer;

use super::Partial;
use crate::Team;

/// Which ranks take part, under which virtual ranks.
#[derive(Clone, Copy)]
pub(crate) struct Fold {
    /// How many virtual ranks there are: a power of two.
    pub size: usize,
    extra: usize,
}

impl Fold {
    #[inline]
    pub fn new(team: &Team) -> Fold {
        let size = 1 << team.size().ilog2();
        Fold { size, extra: team.size() - size }
    }

    /// The virtual rank that stands for a rank.
    #[inline]
    pub fn virtual_rank(self, rank: usize) -> usize {
        if rank < 2 * self.extra { rank / 2 } else { rank - self.extra }
    }

    /// The ranks that some virtual ranks stand for.
    #[inline]
    pub fn ranks(self, vranks: Range<usize>) -> Range<usize> {
        let first_rank = |vrank: usize| vrank + vrank.min(self.extra);
        first_rank(vranks.start)..first_rank(vranks.end)
    }

    /// The rank that has a virtual rank.
    #[inline]
    pub fn rank(self, vrank: usize) -> usize {
        self.ranks(vrank..vrank + 1).end - 1
    }

    /// The other rank of this one's pair, if it is in one.
    #[inline]
    fn paired_with(self, rank: usize) -> Option<usize> {
        (rank < 2 * self.extra).then_some(rank ^ 1)
    }

    /// The virtual rank that has this one's bits in reverse order.
    pub fn bit_reversed(self, vrank: usize) -> usize {
        vrank.reverse_bits().unbounded_shr(usize::BITS - self.size.ilog2())
    }

    /// Folds the pairs. Returns this rank's virtual rank, unless it sits out.
    pub async fn enter(self, team: &Team<'_>, partial: &mut Partial<'_>) -> Option<usize> {
        match self.paired_with(team.rank()) {
            Some(other) if other > team.rank() => {
                team.send(other, partial.value()).await;
                return None;
            }
            Some(other) => partial.absorb(other).await,
            None => {}
        }
        Some(self.virtual_rank(team.rank()))
    }

    /// Gives `result` to the ranks that sat out.
    pub async fn leave(self, team: &Team<'_>, result: &Buffer) {
        match self.paired_with(team.rank()) {
            Some(other) if other > team.rank() => team.recv(other, result).await,
            Some(other) => team.send(other, result).await,
            None => {}
        }
    }
}
