//! Windowed all-to-all: the linear algorithm with only `w` sends and `w` receives open at a time.
//!
//! Cost: `(p - 1) / w` rounds and `(p - 1)/p nβ`.
//!
//! With 6 ranks and `w = 2`, rank 0 sends to 1 and 2, then to 3 and 4, and then to 5.

use crate::Team;
use crate::algorithms::shape::Blocks;

pub(super) async fn linear_sync(
    team: &Team<'_>,
    send: Blocks<'_>,
    recv: Blocks<'_>,
    window: usize,
) {
    team.copy(&send.block(team.rank()), &recv.block(team.rank()));
    for first in (1..team.size()).step_by(window) {
        let steps = first..team.size().min(first.saturating_add(window));
        super::linear::start_steps(team, &send, &recv, steps).finish().await;
    }
}
