//! Segmented ring allreduce: the ring, run on one stretch of the vector after another, so that no
//! message is longer than a segment. A piece is then still in the cache when it is passed on.
//!
//! Cost, in `s` stretches: `2 s (p - 1) α + (p - 1)/p n (2β + γ)`.
//!
//! With 4 ranks, 12 MiB and segments of 1 MiB, the ring runs three times, on 4 MiB each time.

use crate::{Operands, Team};

pub(super) async fn segmented_ring(team: &Team<'_>, operands: &Operands, segment: usize) {
    for stretch in super::stretches(team, operands, segment) {
        super::ring::ring(team, &stretch).await;
    }
}
