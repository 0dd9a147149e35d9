//! Recursive doubling allreduce: partners swap all that they have, and both combine it.
//!
//! Cost: `lg p (α + nβ + nγ)` for a power of two. Otherwise some ranks are folded into their
//! neighbours first, which takes one more round.
//!
//! ```text
//! 5 ranks   fold      0→1         1 has (0 1)
//!           round 1   1↔2  3↔4    1 and 2 have ((0 1) 2), 3 and 4 have (3 4)
//!           round 2   1↔3  2↔4    all four have (((0 1) 2) (3 4))
//!           unfold    1→0
//! ```

use crate::algorithms::shape::{Fold, Partial, powers_of_two};
use crate::{Operands, Team};

// ANCHOR: algorithm
pub(super) async fn recursive_doubling(team: &Team<'_>, operands: &Operands) {
    let (fold, all) = (Fold::new(team), 0..operands.recv.len());
    let mut partial = Partial::new(team, &operands.op, operands.input(), &operands.recv);
    if let Some(me) = fold.enter(team, &mut partial).await {
        for distance in powers_of_two(fold.size) {
            partial.exchange(fold.rank(me ^ distance), all.clone(), all.clone()).await;
        }
        partial.settle();
    }
    fold.leave(team, &operands.recv).await;
}
// ANCHOR_END: algorithm
