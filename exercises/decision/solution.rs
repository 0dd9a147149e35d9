//! A decision with no cut-offs in it: work out each algorithm's time, and take the least. The
//! cut-offs are wherever the formulas cross, so they move with the machine.

use glass_coll::Algorithm::{Rabenseifner, RecursiveDoubling, Ring};
use glass_coll::Choice;

use super::given::Case;

pub fn decide(case: &Case) -> Choice {
    let Case { alpha, beta, gamma, .. } = *case;
    let (p, n) = (case.ranks as f64, case.bytes as f64);

    // Two of the three work in pairs, so only a power of two of the ranks can play. Each other rank
    // hands its whole vector to a player first, and gets the whole result back afterwards.
    let rounds = f64::from(case.ranks.ilog2());
    let players = rounds.exp2();
    let folding = if players < p { 2.0 * (alpha + n * beta) + n * gamma } else { 0.0 };
    // Cut into pieces, the vector leaves each rank twice and is combined once, less its own piece.
    let in_pieces = |ranks: f64| (ranks - 1.0) / ranks * n * (2.0 * beta + gamma);

    let doubling = rounds * (alpha + n * (beta + gamma)) + folding;
    let halving = 2.0 * rounds * alpha + in_pieces(players) + folding;
    let ring = 2.0 * (p - 1.0) * alpha + in_pieces(p);

    // Being right comes before being quick: a ring does not keep the ranks in order.
    if case.commutes && ring < doubling.min(halving) {
        Ring.because("the bytes saved pay for its many steps")
    } else if halving < doubling {
        Rabenseifner.because("the bytes saved pay for twice the rounds")
    } else {
        RecursiveDoubling.because("the rounds cost more than the bytes")
    }
}
