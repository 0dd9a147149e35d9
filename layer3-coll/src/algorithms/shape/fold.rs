//! Running a power-of-two algorithm on any number of ranks.
//!
//! With `extra` ranks too many, the first `2 * extra` pair up. The even rank of each pair hands its
//! data to the odd one and sits out. The *players* that are left are still in rank order:
//!
//! ```text
//! rank     0  1  2  3  4  5
//! player   \  0  \  1  2  3
//! ```

use std::ops::Range;

use glass_pml::Buffer;

use super::Partial;
use crate::Team;

/// Which ranks play.
#[derive(Clone, Copy)]
pub(crate) struct Fold {
    /// A power of two.
    pub players: usize,
    extra: usize,
}

impl Fold {
    #[inline]
    pub fn new(team: &Team) -> Fold {
        let players = 1 << team.size().ilog2();
        Fold { players, extra: team.size() - players }
    }

    /// The player that stands for a rank.
    #[inline]
    pub fn player_for(self, rank: usize) -> usize {
        if rank < 2 * self.extra { rank / 2 } else { rank - self.extra }
    }

    /// The ranks that some players stand for.
    #[inline]
    pub fn ranks(self, players: Range<usize>) -> Range<usize> {
        let first_rank = |player: usize| player + player.min(self.extra);
        first_rank(players.start)..first_rank(players.end)
    }

    /// A player's own rank.
    #[inline]
    pub fn rank(self, player: usize) -> usize {
        self.ranks(player..player + 1).end - 1
    }

    /// The other rank of this one's pair, if it is in one.
    #[inline]
    pub fn mate(self, rank: usize) -> Option<usize> {
        (rank < 2 * self.extra).then_some(rank ^ 1)
    }

    /// The player whose number is this one's with the bits in reverse order.
    pub fn mirror(self, player: usize) -> usize {
        player.reverse_bits().unbounded_shr(usize::BITS - self.players.ilog2())
    }

    /// Folds the pairs. Returns this rank's number as a player, unless it sits out.
    pub async fn enter(self, team: &Team<'_>, partial: &mut Partial<'_>) -> Option<usize> {
        match self.mate(team.rank()) {
            Some(mate) if mate > team.rank() => {
                team.send(mate, partial.value()).await;
                return None;
            }
            Some(mate) => partial.absorb(mate).await,
            None => {}
        }
        Some(self.player_for(team.rank()))
    }

    /// Gives `result` to the ranks that sat out.
    pub async fn leave(self, team: &Team<'_>, result: &Buffer) {
        match self.mate(team.rank()) {
            Some(mate) if mate > team.rank() => team.recv(mate, result).await,
            Some(mate) => team.send(mate, result).await,
            None => {}
        }
    }
}
