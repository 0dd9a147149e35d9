//! Recursive doubling barrier: in each round a rank swaps a message with the rank whose number
//! differs in one bit. Each round doubles the set of ranks that it knows to have entered.
//!
//! Cost: `lg p α` for a power of two. Otherwise the ranks past the largest power of two report to a
//! partner first and are released last, which makes it `(lg p + 1) α`.
//!
//! ```text
//! 5 ranks   report    4→0
//!           round 1   0↔1  2↔3
//!           round 2   0↔2  1↔3
//!           release   0→4
//! ```

use glass_pml::Buffer;

use crate::Team;
use crate::algorithms::shape::powers_of_two;

// ANCHOR: algorithm
pub(super) async fn recursive_doubling(team: &Team<'_>) {
    let (rank, size, nothing) = (team.rank(), team.size(), Buffer::empty());
    let paired = 1 << size.ilog2();
    if rank >= paired {
        return team.sendrecv(rank - paired, &nothing, rank - paired, &nothing).await;
    }
    let extra = rank + paired;
    if extra < size {
        team.recv(extra, &nothing).await;
    }
    for distance in powers_of_two(paired) {
        let partner = rank ^ distance;
        team.sendrecv(partner, &nothing, partner, &nothing).await;
    }
    if extra < size {
        team.send(extra, &nothing).await;
    }
}
// ANCHOR_END: algorithm
