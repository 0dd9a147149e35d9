//! A ring allreduce. The vector is cut into a piece for each rank, and in every step each rank
//! passes a different piece to its right, so all the links are busy all the time.

use glass_coll::{Operands, Team};

pub async fn allreduce(team: &Team<'_>, operands: &Operands) {
    let Operands { send, recv, op } = operands;
    // All the work is done in `recv`. With MPI_IN_PLACE the input is there already.
    if let Some(send) = send {
        recv.copy_from(send);
    }
    let (size, left, right) = (team.size(), team.behind(1), team.ahead(1));
    // Cut between elements. Multiplying first spreads the remainder; some pieces may be empty.
    let elements = recv.len() / op.element_size();
    let cut = |number: usize| elements * number / size * op.element_size();
    let piece = |number: usize| recv.slice(cut(number)..cut(number + 1));

    // First lap: each rank adds its part to the piece that comes, and passes that on next.
    for step in 1..size {
        let (outgoing, mine) = (piece(team.behind(step - 1)), piece(team.behind(step)));
        let theirs = team.scratch(mine.len());
        team.sendrecv(right, &outgoing, left, &theirs).await;
        op.apply(&theirs, &mine);
    }
    // The piece that came last has visited every rank. Second lap: the finished pieces go round.
    // They are copied, not worked out again, so all ranks get the same bits.
    let mut finished = piece(right);
    for step in 1..size {
        let next = piece(team.behind(step - 1));
        team.sendrecv(right, &finished, left, &next).await;
        finished = next;
    }
}
