//! The cut-offs that are said to come from the model lie where the model's curves cross.

use glass_btl::mca::Params;
use glass_coll::Algorithm::{self, *};
use glass_coll::model::{Question, explain};
use glass_coll::{Operation, components};

/// Enough for several rounds, and not a power of two, so that every rule has its turn.
const RANKS: usize = 12;
/// How far a default may be from its crossover, for the sake of a round number.
const ROUNDING: f64 = 0.05;

fn default(name: &str) -> usize {
    let mut params = components().into_iter().flat_map(|component| component.params);
    let param = params.find(|param| param.name == format!("coll_tuned_{name}")).unwrap();
    Params::default().size(&param).unwrap()
}

/// Does the model predict that `second` is faster than `first`?
fn is_overtaken(operation: Operation, pair: [Algorithm; 2], ranks: usize, bytes: usize) -> bool {
    let [first, second] = pair.map(|algorithm| {
        let question =
            Question { algorithm: Some(algorithm), ..Question::new(operation, ranks, bytes) };
        explain(&question).unwrap().tally.seconds
    });
    // Equal times may be summed in different orders.
    second < first * (1.0 - 1e-9)
}

#[test]
fn each_size_lies_at_its_crossover() {
    for (name, pieces, operation, pair) in [
        ("bcast_short_max_bytes", 1, Operation::Bcast, [Binomial, ScatterAllgather]),
        ("reduce_short_max_bytes", 1, Operation::Reduce, [Binomial, Rabenseifner]),
        ("allreduce_short_max_bytes", 1, Operation::Allreduce, [RecursiveDoubling, Rabenseifner]),
        ("allreduce_halving_max_piece", RANKS, Operation::Allreduce, [Rabenseifner, Ring]),
    ] {
        let around = [1.0 - ROUNDING, 1.0 + ROUNDING].map(|factor| {
            let bytes = ((default(name) * pieces) as f64 * factor) as usize;
            is_overtaken(operation, pair, RANKS, bytes.next_multiple_of(8))
        });
        assert_eq!(around, [false, true], "{name}");
    }
}

#[test]
fn each_number_of_ranks_is_the_last_before_its_crossover() {
    for (name, bytes, operation, pair) in [
        ("bcast_linear_max_ranks", 8, Operation::Bcast, [BasicLinear, Binomial]),
        ("bcast_tree_max_ranks", 1 << 20, Operation::Bcast, [Binomial, ScatterAllgather]),
        ("scan_linear_max_ranks", 8, Operation::Scan, [Linear, RecursiveDoubling]),
    ] {
        let first = (2..=RANKS).find(|&ranks| is_overtaken(operation, pair, ranks, bytes));
        assert_eq!(first, Some(default(name) + 1), "{name}");
    }
}
