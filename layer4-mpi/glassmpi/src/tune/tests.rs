//! From made-up timings to rules, and from those to the library's choices.

use glass_coll::model::{Question, explain};
use glass_coll::specimens::Memory;
use glass_coll::{Basis, Choice, Operation};
use glass_report::tune::{Point, Timing};
use glass_runtime::mca::Params;
use pretty_assertions::assert_eq;

use super::*;

const RANKS: usize = 4;
const ROUNDS: usize = 7;

fn timing(component: &str, algorithm: &str, seconds: Vec<f64>) -> Timing {
    Timing {
        component: component.into(),
        algorithm: algorithm.into(),
        segment: 0,
        fanout: 0,
        seconds,
    }
}

/// Sizes from 8 bytes up. Each rival has, for each size, its share of the default's time. The
/// machine is twice as slow in every other round.
fn table(operation: Operation, rivals: &[(&str, &[f64])]) -> Vec<Point> {
    let memory = Memory::new(0, RANKS, 1 << 18);
    let rounds = |share: f64| Vec::from_iter((0..ROUNDS).map(|it| share * [1e-6, 2e-6][it % 2]));
    let point = |(index, bytes)| Point {
        operation: operation.name().into(),
        bytes,
        size_in_rules: glass_coll::size_in_rules(&memory.prepare(operation, bytes).call, RANKS),
        default: timing("sm", "copy_in_copy_out", rounds(1.0)),
        rivals: Vec::from_iter(
            rivals
                .iter()
                .map(|(name, shares): &(_, &[f64])| timing("tuned", name, rounds(shares[index]))),
        ),
    };
    memory.sizes(operation).into_iter().take(rivals[0].1.len()).enumerate().map(point).collect()
}

fn found(points: &[Point]) -> Vec<String> {
    let line = |rule: &rules::Rule| {
        format!("{}-{} {}", rule.ends().0.bytes, rule.ends().1.bytes, rule.winner.algorithm)
    };
    rules::find(points).iter().map(line).collect()
}

fn timings(points: Vec<Point>) -> Timings {
    Timings { job: Job { ranks: RANKS, hosts: 1, rounds: ROUNDS, cut_short: Vec::new() }, points }
}

/// What the library takes from the file for this call, if anything.
fn ruled(
    timings: &Timings,
    operation: Operation,
    (ranks, hosts): (usize, usize),
    bytes: usize,
) -> Option<Choice> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, rules::to_json(timings)).unwrap();
    let params = Params::default().with("coll_tuned_dynamic_rules_filename", file.path().display());
    let question = Question { params, hosts, ..Question::new(operation, ranks, bytes) };
    Some(explain(&question).unwrap().choice).filter(|it| matches!(it.rule.basis, Basis::Line(_)))
}

#[test]
fn a_rule_covers_only_neighbouring_sizes_that_were_clearly_won() {
    let shares = [0.5, 1.2, 0.95, 0.95, 0.8, 0.5, 0.89, 1.0, 0.7, 0.7];
    let points = table(Operation::Bcast, &[("chain", &shares)]);
    assert_eq!(found(&points), ["128-512 chain", "2048-4096 chain"]);
}

#[test]
fn the_best_rival_wins_but_a_near_tie_splits_no_rule() {
    let rivals: [(_, &[_]); 2] = [
        ("chain", &[0.5, 0.5, 0.6, 0.6, 0.8, 0.8]),
        ("knomial", &[0.8, 0.6, 0.58, 0.58, 0.4, 0.4]),
    ];
    assert_eq!(found(&table(Operation::Bcast, &rivals)), ["8-64 chain", "64-256 knomial"]);
}

#[test]
fn a_win_must_repeat_in_all_rounds_but_one() {
    let mut points = table(Operation::Bcast, &[("chain", &[0.3, 0.3])]);
    points[1].rivals[0].seconds[2] = 1.0;
    assert_eq!(found(&points), ["8-16 chain"]);
    points[1].rivals[0].seconds[5] = points[1].default.seconds[5];
    assert_eq!(found(&points), [""; 0]);
}

#[test]
fn the_default_cannot_beat_itself() {
    let mut points = table(Operation::Bcast, &[("chain", &[0.3, 0.3])]);
    points[0].default = timing("tuned", "chain", points[0].default.seconds.clone());
    assert_eq!(found(&points), [""; 0]);
}

#[test]
fn noise_among_equals_makes_no_rule() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut points = table(Operation::Bcast, &[("chain", &[1.0; 14]), ("knomial", &[1.0; 14])]);
        let all = points.iter_mut().flat_map(|it| it.rivals.iter_mut().chain([&mut it.default]));
        all.flat_map(|it| &mut it.seconds).for_each(|it| *it *= 1.0 + random.f64() / 2.0);
        assert_eq!(found(&points), [""; 0]);
    }
}

#[test]
fn where_rules_cannot_see_the_size_a_rival_must_win_every_size() {
    for (operation, rival) in [(Operation::Scan, "linear"), (Operation::Alltoallv, "pairwise")] {
        let found = |shares: &[f64]| found(&table(operation, &[(rival, shares)]));
        let mut shares = [0.5; 14];
        assert_eq!(found(&shares), [format!("8-65536 {rival}")]);
        assert_eq!(found(&shares[..13]), [""; 0], "no long call was timed");
        shares[5] = 1.0;
        assert_eq!(found(&shares), [""; 0]);
    }
    assert_eq!(found(&table(Operation::Barrier, &[("tree", &[0.5])])), ["0-0 tree"]);
}

#[test]
fn the_library_obeys_the_file_at_the_sizes_that_were_won_and_no_others() {
    use Operation::{Alltoallv, Barrier, Exscan, Scan};
    for &operation in Operation::ALL.iter().filter(|it| !catalogue(**it).is_empty()) {
        let is_blind = [Alltoallv, Barrier, Exscan, Scan].contains(&operation);
        let rival = catalogue(operation)[1];
        let shares: &[f64] = if is_blind { &[0.5; 14] } else { &[1.0, 0.5, 0.5, 0.5, 1.0] };
        let timings = timings(table(operation, &[(rival.name(), shares)]));
        let chosen = |job, bytes| ruled(&timings, operation, job, bytes).map(|it| it.algorithm);
        let expected = [is_blind, true, true, true, is_blind].map(|it| it.then_some(rival));
        assert_eq!([8, 16, 40, 64, 72].map(|it| chosen((RANKS, 1), it)), expected, "{operation}");
        assert_eq!([(3, 1), (5, 1), (RANKS, RANKS)].map(|job| chosen(job, 32)), [None; 3]);
    }
}

#[test]
fn a_rule_keeps_the_segment_and_the_fanout_that_were_timed() {
    for (operation, name, segment) in
        [(Operation::Bcast, "chain", 16), (Operation::Alltoall, "linear_sync", 0)]
    {
        let mut points = table(operation, &[(name, &[0.5, 0.5])]);
        for point in &mut points {
            (point.rivals[0].segment, point.rivals[0].fanout) = (segment, 3);
        }
        let choice = ruled(&timings(points), operation, (RANKS, 1), 16).unwrap();
        assert_eq!((choice.algorithm.name(), choice.segment, choice.fanout), (name, segment, 3));
    }
}

#[test]
fn a_file_with_no_rules_loads() {
    let timings = timings(table(Operation::Bcast, &[("chain", &[1.0, 1.0])]));
    assert_eq!(ruled(&timings, Operation::Bcast, (RANKS, 1), 8), None);
    assert!(summary(&timings, "r".as_ref(), "p".as_ref()).contains("There are no rules in r,"));
}

#[test]
fn the_summary_and_the_plot_show_each_rule() {
    let bcast = table(Operation::Bcast, &[("chain", &[1.0, 0.5, 0.8])]);
    let mut timings = timings([bcast, table(Operation::Barrier, &[("tree", &[1.0])])].concat());
    timings.job.cut_short.push("bcast".into());
    let expected = r#"Timed 4 ranks on 1 host, in 7 rounds.

bcast
  16 B to 32 B: chain is 1.25 to 2.00 times as fast as sm copy_in_copy_out
  there was no time for sizes above 32 B; raise --seconds

barrier
  nothing clearly beats the default

The plot is in r.svg. To use the rules:
  mpiexec --mca coll_tuned_dynamic_rules_filename "/my rules" ...
"#;
    assert_eq!(summary(&timings, "/my rules".as_ref(), "r.svg".as_ref()), expected);
    let plot = plot::draw(&timings);
    assert_eq!(
        ["<g ", "class=\"rule\"", "NaN", "inf"].map(|it| plot.matches(it).count()),
        [2, 1, 0, 0]
    );
}
