//! Each cut-off decides something, and those said to come from the model lie where its curves cross.

mod support;

use glass_btl::mca::Params;
use glass_coll::Algorithm::{self, *};
use glass_coll::model::{Question, explain};
use glass_coll::{Call, Operands, Operation, Operator, Reduction, Root, Style, components};
use glass_pml::{Buffer, Primitive};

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
        ("scan_linear_max_ranks", 8, Operation::Scan, [Linear, RecursiveDoubling]),
    ] {
        let first = (2..=RANKS).find(|&ranks| is_overtaken(operation, pair, ranks, bytes));
        assert_eq!(first, Some(default(name) + 1), "{name}");
    }
}

/// The algorithms for a grid of calls. No memory lies behind their buffers.
fn algorithms_under(settings: &[(&str, &str)]) -> Vec<Algorithm> {
    let (framework, mut algorithms) = (support::framework(settings), Vec::new());
    let inexact = Reduction::predefined(Operator::Sum, Primitive::F64).unwrap();
    for ranks in [2, 3, 4, 6, 12] {
        let side = support::imagined(&framework, ranks);
        for block in [8, 1 << 10, 6 << 10, 64 << 10, 512 << 10] {
            let (one, all) = (|| Buffer::unbacked(block), || Buffer::unbacked(block * ranks));
            let op = || Reduction::predefined(Operator::Sum, Primitive::U8).unwrap();
            let (operands, root) =
                (|| Operands { send: None, recv: all(), op: op() }, Root::Rank(0));
            let calls = [
                Call::Barrier,
                Call::Bcast { data: one(), root },
                Call::Reduce { operands: operands(), root },
                Call::Allreduce(operands()),
                Call::Allreduce(Operands { op: inexact.clone(), ..operands() }),
                Call::ReduceScatterBlock(operands()),
                Call::Scan(operands()),
                Call::Gather { send: Some(one()), recv: all(), root },
                Call::Scatter { send: all(), recv: Some(one()), root },
                Call::Allgather { send: Some(one()), recv: all() },
                Call::Alltoall { send: Some(all()), recv: all() },
            ];
            let decide = |call| support::decision(&side, call, Style::Blocking).1.algorithm;
            algorithms.extend(calls.iter().map(decide));
        }
    }
    algorithms
}

/// If lowering a cut-off changes nothing, the calls below it are all taken by an earlier branch.
#[test]
fn no_cutoff_is_hidden_behind_another() {
    let names = components().into_iter().flat_map(|it| it.params).map(|param| param.name);
    let is_cutoff = |name: &&str| name.starts_with("coll_tuned_") && !name.contains("_algorithm");
    let cutoffs = Vec::from_iter(names.filter(is_cutoff).filter(|name| name.contains("_max_")));
    assert_eq!(cutoffs.len(), 23);
    let by_default = algorithms_under(&[]);
    for name in cutoffs {
        assert!(algorithms_under(&[(name, "0")]) != by_default, "{name} decides nothing");
    }
}
