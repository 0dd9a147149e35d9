//! Scans, in the one [`Order`]. A rank needs only those below it, so it may run ahead of those above.

use super::data::Rounds;
use crate::Operands;
use crate::algorithms::shape::settle;
use crate::order::{Order, subtrees_below};

/// Each rank posts its vector, and combines all those below: one wait, but up to `p` times the
/// arithmetic. The vector is one piece.
pub async fn whole(rounds: Rounds<'_>, operands: &Operands, is_inclusive: bool) {
    let (team, me, own) = (rounds.team, rounds.team.rank(), operands.input());
    let round = rounds.begin(own.len()).await;
    if me + 1 < team.size() {
        round.data_of(me).copy_from(own);
    }
    round.post();
    for rank in 0..me {
        if !round.hear_from(rank).await {
            return;
        }
    }
    let terms = me + usize::from(is_inclusive);
    if terms > 0 {
        let value = |rank| if rank == me { own.clone() } else { round.data_of(rank) };
        Order::scan(terms).evaluate(team, &operands.op, value, &operands.recv);
    }
}

/// Each rank posts the value of the largest subtree that ends with it, and builds its result from
/// `lg p` such values. A rank posts only after it has heard from its subtree, so its label also
/// passes on any failure there.
pub async fn by_subtrees(rounds: Rounds<'_>, operands: &Operands, is_inclusive: bool) {
    let (me, len, op) = (rounds.team.rank(), operands.input().len(), &operands.op);
    if len > rounds.step && !rounds.begin(0).await.meet().await {
        return;
    }
    let has_reader = me + 1 < rounds.team.size();
    let within_own_subtree = if has_reader { me.trailing_ones() as usize } else { 0 };
    let last_ranks = || subtrees_below(me).map(|subtree| subtree.end - 1);
    for piece in rounds.pieces(len) {
        let round = rounds.begin(piece.len()).await;
        let mut subtotal = operands.input().slice(piece.clone());
        for rank in last_ranks().take(within_own_subtree) {
            if round.hear_from(rank).await {
                op.combine(&round.data_of(rank), &subtotal, &round.data_of(me));
                subtotal = round.data_of(me);
            }
        }
        if has_reader {
            settle(&subtotal, &round.data_of(me));
        }
        round.post();

        // An exclusive scan leaves out this rank's own value, so it cannot build on the subtotal.
        let (mut total, included) =
            if is_inclusive { (Some(subtotal), within_own_subtree) } else { (None, 0) };
        let result = || operands.recv.slice(piece.clone());
        for rank in last_ranks().skip(included) {
            if round.hear_from(rank).await {
                total = Some(total.map_or(round.data_of(rank), |nearer| {
                    op.combine(&round.data_of(rank), &nearer, &result());
                    result()
                }));
            }
        }
        total.inspect(|total| settle(total, &result()));
    }
}
