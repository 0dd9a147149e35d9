//! The operations that only move bytes: each is a copy into the segment and a copy out of it.
//!
//! Long data goes a piece at a time, so the two copies overlap and stay in cache.

use glass_pml::Buffer;

use super::data::{Rounds, clipped, take};
use crate::algorithms::shape::Blocks;
use crate::{Failure, Team};

/// The root of a short broadcast waits for nobody, unless it is a whole rotation ahead.
// ANCHOR: bcast
pub async fn bcast(rounds: Rounds<'_>, data: &Buffer, root: usize) {
    let is_root = rounds.team.rank() == root;
    for piece in rounds.pieces(data.len()) {
        let round = rounds.begin(piece.len()).await;
        if is_root {
            round.data_of(root).copy_from(&data.slice(piece.clone()));
        }
        if !round.post_piece(&piece, data.len()).await {
            return;
        }
        if !is_root && round.hear_from(root).await {
            data.slice(piece).copy_from(&round.data_of(root));
        }
    }
}
// ANCHOR_END: bcast

/// Each round moves the same piece of every block that is so long.
pub async fn allgather(rounds: Rounds<'_>, send: Option<&Buffer>, recv: Blocks<'_>) {
    let (team, own) = (rounds.team, recv.block(rounds.team.rank()));
    let send = send.filter(|send| is_as_long(team, send.len(), own.len()));
    for piece in rounds.pieces(recv.longest()) {
        let round = rounds.begin(piece.len()).await;
        let given = clipped(send.unwrap_or(&own), &piece);
        round.data_of(team.rank()).copy_from(&given);
        round.post();
        if send.is_some() {
            clipped(&own, &piece).copy_from(&given);
        }
        if !round.hear_from_all().await {
            return;
        }
        for rank in team.others() {
            take(&clipped(&recv.block(rank), &piece), &round.data_of(rank));
        }
    }
}

/// Each round moves the same piece of every block. All of it is in the segment before any is
/// overwritten, so `MPI_IN_PLACE` needs nothing extra.
pub async fn alltoall(rounds: Rounds<'_>, send: Option<&Buffer>, recv: &Buffer) {
    let (team, me) = (rounds.team, rounds.team.rank());
    let len = recv.len() / team.size();
    let send = send.filter(|send| is_as_long(team, send.len() / team.size(), len));
    for piece in rounds.pieces(len) {
        let part = |all: &Buffer, rank| all.slice(rank * len + piece.start..rank * len + piece.end);
        let round = rounds.begin(piece.len() * (team.size() - 1)).await;
        for rank in team.others() {
            round.data_for(me, rank).copy_from(&part(send.unwrap_or(recv), rank));
        }
        round.post();
        // This rank's own block moves while the others' posts are on their way.
        if let Some(send) = send {
            part(recv, me).copy_from(&part(send, me));
        }
        if !round.hear_from_all().await {
            return;
        }
        for rank in team.others() {
            part(recv, rank).copy_from(&round.data_for(rank, me));
        }
    }
}

/// Does this rank send as much as it has room for? If not, the call fails, and its post says so.
#[inline]
fn is_as_long(team: &Team, sent: usize, room: usize) -> bool {
    if sent != room {
        team.fail(Failure::Truncated { from: team.rank(), sent, room });
    }
    sent == room
}
