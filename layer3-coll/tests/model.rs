//! The model's counts and times, against the cost formulas at the top of each algorithm's file.

use std::time::Duration;

use glass_btl::mca::Params;
use glass_coll::Algorithm::*;
use glass_coll::Operation::{self, *};
use glass_coll::model::{Answer, Costs, Cut, Link, Question, Stance, Tally, explain};
use glass_coll::{Algorithm, catalogue};
use pretty_assertions::assert_eq;

/// Powers of two, so that sums are exact, and far apart, so that no term can stand in for another.
const ALPHA: f64 = (1 << 20) as f64;
const BETA: f64 = 1.0;
const GAMMA: f64 = 1.0 / 1024.0;
const LOCAL_ALPHA: f64 = 4096.0;

fn question(operation: Operation, ranks: usize, bytes: usize) -> Question {
    let link = |latency| Link { latency, bandwidth: 1.0 / BETA };
    let costs = Costs { network: link(ALPHA), local: link(LOCAL_ALPHA), arithmetic: 1.0 / GAMMA };
    Question { costs, patience: Duration::ZERO, ..Question::new(operation, ranks, bytes) }
}

fn tally_of(answer: &Answer, algorithm: Algorithm) -> &Tally {
    let rival = answer.rivals.iter().find(|(rival, _)| *rival == algorithm);
    rival.map_or(&answer.tally, |(_, tally)| tally.as_ref().expect("it fits"))
}

/// An algorithm's messages and bytes in all, and the multiples of α, β and γ in its time.
type Formula = (Algorithm, usize, usize, Option<[usize; 3]>);

/// For `p` a power of two above 4. `n` is the bytes asked about: a block, where each rank has one.
#[rustfmt::skip]
fn formulas(operation: Operation, p: usize, n: usize) -> Vec<Formula> {
    let (lg, q) = (p.ilog2() as usize, p - 1);
    let (share, tree_of_blocks) = (q * n / p, p / 2 * lg * n);
    let tree = |algorithm| (algorithm, q, q * n, None);
    let in_turn = |algorithm, combined| (algorithm, q, q * n, Some([q, q * n, combined]));
    let all_pairs = |algorithm, combined| (algorithm, p * q, p * q * n, Some([q, q * n, combined]));
    let doubling = |algorithm, combined| (algorithm, p * lg, p * q * n, Some([lg, q * n, combined]));
    let bundled = (Binomial, q, tree_of_blocks, Some([lg, q * n, 0]));
    let ring = |algorithm| (algorithm, 2 * p * q, 2 * q * n, Some([2 * q, 2 * share, share]));
    let exchange = |algorithm| (algorithm, p * lg, 0, Some([lg, 0, 0]));
    // The root of a broadcast receives nothing in the allgather.
    let scattered = tree_of_blocks / p + q * share;
    match operation {
        Barrier => vec![
            (Linear, 2 * q, 0, Some([2 * q, 0, 0])),
            (DoubleRing, 2 * p, 0, Some([2 * p, 0, 0])),
            (Tree, 2 * q, 0, Some([2 * lg, 0, 0])),
            exchange(RecursiveDoubling), exchange(Bruck), exchange(Dissemination),
        ],
        Bcast => vec![
            in_turn(BasicLinear, 0), in_turn(Pipeline, 0), tree(Chain), tree(BinaryTree), tree(Knomial),
            (Binomial, q, q * n, Some([lg, lg * n, 0])),
            (SplitBinaryTree, 2 * q, q * n, None),
            (ScatterAllgatherRing, q + q * q, scattered, Some([lg + q, 2 * share, 0])),
        ],
        Reduce => vec![
            in_turn(Linear, q * n), in_turn(Pipeline, q * n), tree(Chain), tree(Binary), tree(Knomial),
            (Binomial, q, q * n, Some([lg, lg * n, lg * n])),
            (Rabenseifner, p * lg + q, q * n + tree_of_blocks / p, Some([2 * lg, 2 * share, share])),
        ],
        Allreduce => vec![
            (BasicLinear, 2 * q, 2 * q * n, Some([2 * q, 2 * q * n, q * n])),
            (ReduceThenBcast, 2 * q, 2 * q * n, Some([2 * lg, 2 * lg * n, lg * n])),
            (RecursiveDoubling, p * lg, p * lg * n, Some([lg, lg * n, lg * n])),
            (Rabenseifner, 2 * p * lg, 2 * q * n, Some([2 * lg, 2 * share, share])),
            ring(Ring), ring(SegmentedRing), doubling(AllgatherReduce, q * n),
            (Pairwise, 2 * p * q, 2 * q * n, None),
        ],
        Gather => vec![in_turn(BasicLinear, 0), bundled],
        Scatter => vec![in_turn(BasicLinear, 0), in_turn(LinearNb, 0), bundled],
        Allgather => vec![
            (Linear, 2 * q, q * n + q * p * n, Some([q + lg, q * n + lg * p * n, 0])),
            (Neighbor, p * p / 2, p * q * n, Some([p / 2, q * n, 0])),
            doubling(Bruck, 0), doubling(BruckKFanout, 0), doubling(RecursiveDoubling, 0),
            all_pairs(Ring, 0), all_pairs(DirectMessaging, 0), all_pairs(Sparbit, 0),
        ],
        Alltoall => vec![
            all_pairs(Linear, 0), all_pairs(Pairwise, 0), all_pairs(LinearSync, 0),
            (ModifiedBruck, p * lg, p * tree_of_blocks, Some([lg, tree_of_blocks, 0])),
        ],
        ReduceScatter | ReduceScatterBlock => vec![
            all_pairs(Ring, q * n), (Pairwise, p * q, p * q * n, None), doubling(RecursiveHalving, q * n),
        ],
        Scan => vec![in_turn(Linear, q * n)],
        _ => Vec::new(),
    }
}

#[test]
fn counts_and_times_are_those_of_the_formulas() {
    let mut wrong = Vec::new();
    for (p, n) in [(8, 1024), (32, 512)] {
        for &operation in Operation::ALL.iter().filter(|it| !it.is_neighborhood()) {
            let answer = explain(&question(operation, p, n)).unwrap();
            for (algorithm, messages, bytes, terms) in formulas(operation, p, n) {
                let tally = tally_of(&answer, algorithm);
                let time = terms.map(|[alphas, betas, gammas]| {
                    (alphas, alphas as f64 * ALPHA + betas as f64 * BETA + gammas as f64 * GAMMA)
                });
                let expected = (messages as u64, bytes as u128, time);
                let seen =
                    (tally.messages, tally.bytes, time.and(Some((tally.rounds, tally.seconds))));
                if seen != expected {
                    wrong.push(format!(
                        "{operation} {algorithm} on {p}: {seen:?}, not {expected:?}"
                    ));
                }
            }
        }
    }
    assert_eq!(wrong, Vec::<String>::new());
}

/// Its ranks finish their subtrees in different steps, and so wait for each other's arithmetic.
#[test]
fn pairwise_takes_as_long_as_the_ring_and_at_most_its_arithmetic_again() {
    for (p, n) in [(6, 6144), (8, 1024), (32, 512)] {
        for (operation, combined) in [(ReduceScatter, (p - 1) * n), (Allreduce, (p - 1) * n / p)] {
            let answer = explain(&question(operation, p, n)).unwrap();
            let [ring, pairwise] = [Ring, Pairwise].map(|it| tally_of(&answer, it).seconds);
            let most = ring + combined as f64 * GAMMA;
            assert!((ring..=most).contains(&pairwise), "{operation} on {p}: {pairwise}, {ring}");
        }
    }
}

#[test]
fn every_algorithm_ends_on_any_layout_and_no_rank_does_two_things_in_a_round() {
    let mut random = fastrand::Rng::with_seed(1);
    for &operation in Operation::ALL.iter().filter(|it| !it.is_neighborhood()) {
        for ranks in [1, 2, 3, random.usize(4..14), random.usize(4..14)] {
            let bytes = *random.choice(&[0, 1, 1001, 4096, 1 << 21]).unwrap();
            let hosts = random.usize(1..=ranks);
            let answer = explain(&Question { hosts, ..question(operation, ranks, bytes) }).unwrap();
            let rivals = answer.rivals.iter().flat_map(|(_, tally)| tally);
            for tally in rivals.chain([&answer.tally]) {
                assert_eq!(tally.cut, None);
                for round in &tally.first_rounds {
                    let (mut from, mut to): (Vec<_>, Vec<_>) = round.pairs.iter().copied().unzip();
                    for ends in [&mut from, &mut to] {
                        ends.sort();
                        assert!(!ends.is_empty() && ends.is_sorted_by(|a, b| a < b), "{round:?}");
                    }
                }
            }
            assert!(ranks == 1 || answer.rivals.len() + 1 >= catalogue(operation).len());
        }
    }
}

#[test]
fn a_pipeline_overlaps_its_segments() {
    let params = Params::default().with("coll_tuned_bcast_algorithm_segmentsize", 100);
    let forced = Question { params, algorithm: Some(Pipeline), ..question(Bcast, 6, 1000) };
    let tally = explain(&forced).unwrap().tally;
    assert_eq!((tally.messages, tally.seconds), (5 * 10, (6.0 + 10.0 - 2.0) * (ALPHA + 100.0)));
}

#[test]
fn han_works_in_two_levels_and_its_setting_up_is_not_counted() {
    let answer = explain(&Question { hosts: 4, ..question(Allreduce, 16, 8) }).unwrap();
    let steps = Vec::from_iter(answer.steps.iter().map(|step| (&*step.operation, step.ranks)));
    assert_eq!(steps, [("reduce", 4), ("allreduce", 4), ("bcast", 4)]);
    assert_eq!((&*answer.component, answer.tally.messages), ("han", 12 + 8 + 12));
    let time = 2.0 * ALPHA + 4.0 * LOCAL_ALPHA + 6.0 * 8.0 * BETA + 4.0 * 8.0 * GAMMA;
    assert_eq!(answer.tally.seconds, time);
}

#[test]
fn the_ranks_of_a_host_share_its_link() {
    let forced = Question { algorithm: Some(RecursiveDoubling), ..question(Allreduce, 4, 1024) };
    let time = LOCAL_ALPHA + ALPHA + (1.0 + 2.0) * 1024.0 * BETA + 2.0 * 1024.0 * GAMMA;
    assert_eq!(explain(&Question { hosts: 2, ..forced }).unwrap().tally.seconds, time);
}

#[test]
fn components_are_listed_by_priority_and_settings_apply() {
    let params = Params::default().with("coll_basic_priority", 40).with("coll", "^tuned");
    let answer = explain(&Question { params, hosts: 1, ..question(Bcast, 8, 8) }).unwrap();
    let order = Vec::from_iter(answer.verdicts.iter().map(|it| (&*it.component, it.priority)));
    assert_eq!(order[..5], [("self", 75), ("sm", 45), ("inter", 40), ("basic", 40), ("han", 35)]);
    assert_eq!(answer.verdicts[1].stance, Stance::TakesLater);
    assert_eq!(answer.verdicts[4].stance, Stance::Declines("all ranks are on one host".into()));
    assert_eq!((&*answer.component, answer.tally.rounds), ("basic", 7));
    assert_eq!(tally_of(&answer, Binomial).rounds, 3);
}

#[test]
fn a_terabyte_needs_no_memory_and_only_long_runs_are_cut_short() {
    let (p, n) = (512, Question::MAX_BYTES);
    let forced = Question { algorithm: Some(Rabenseifner), ..question(Allreduce, p, n) };
    let answer = explain(&forced).unwrap();
    assert_eq!((answer.tally.cut, answer.tally.bytes), (None, (2 * (p - 1) * n) as u128));
    let ring = tally_of(&answer, Ring);
    assert_eq!(ring.cut, Some(Cut::Time));
    assert!((1..2 * p * (p - 1)).contains(&(ring.messages as usize)));
}

#[test]
fn what_cannot_be_answered_is_refused_with_the_cause() {
    let without_tuned = Params::default().with("coll", "basic");
    let tiny_segments = Params::default().with("coll_tuned_bcast_algorithm_segmentsize", 1);
    let with = |algorithm, question| Question { algorithm: Some(algorithm), ..question };
    for (question, cause) in [
        (question(Bcast, 0, 8), "1 to 16384 ranks, not 0"),
        (question(Bcast, usize::MAX, 8), "1 to 16384 ranks"),
        (question(Bcast, 2, usize::MAX), "0 to 1099511627776 bytes"),
        (Question { hosts: 5, ..question(Bcast, 4, 8) }, "1 to 4 hosts"),
        (Question { hosts: 2, ..question(Bcast, 4097, 8) }, "1 to 4096 ranks when they share"),
        (question(Alltoallv, 1025, 8), "1 to 1024 ranks"),
        (Question { params: tiny_segments, ..question(Bcast, 4, 1 << 30) }, "2097152 segments"),
        (question(NeighborAlltoall, 4, 8), "topology"),
        (with(TwoProc, question(Barrier, 3, 0)), "two_proc does not fit 3 ranks"),
        (with(Ring, Question { params: without_tuned, ..question(Allreduce, 4, 8) }), "tuned"),
        (
            Question { params: Params::default().with("coll", "self"), ..question(Scan, 4, 8) },
            "`basic`",
        ),
    ] {
        let refusal = explain(&question).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
