//! What each rank of the job does: find the sizes that the time allows, and then run the rounds.
//!
//! A round visits every operation, size and candidate. So each size's rounds are spread over the
//! whole run, and a win that comes from a passing change in the machine's speed does not repeat.

use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use glass_coll::specimens::Prepared;
use glass_coll::{Algorithm, Collectives, Operation, catalogue};
use glass_report::tune::{Job, Plan, Point, Timing, Update};

use super::Result;
use super::harness::{Harness, describe};

/// So many rounds run even if they exceed the time allowed.
const FEWEST_ROUNDS: usize = 7;
const MOST_ROUNDS: usize = 21;
/// The share of the time for calibration, which calls each candidate twice at each size.
const CALIBRATION_SHARE: f64 = 2.0 / 12.0;
const LONGEST_TURN_SECONDS: f64 = 2e-3;
const MOST_CALLS_IN_A_TURN: usize = 200;

/// One operation at one size.
struct Case {
    bytes: usize,
    prepared: Prepared,
    /// The default comes first.
    candidates: Vec<Candidate>,
}

struct Candidate {
    collectives: Rc<Collectives>,
    /// The real time for one call, with the work around it.
    cost: f64,
    timing: Timing,
}

pub fn run(plan: &Plan) -> Result<()> {
    let named = |name: &String| Operation::ALL.iter().copied().find(|it| it.name() == name);
    let operations = Vec::from_iter(plan.operations.iter().filter_map(named));
    let harness = Harness::open(plan.max_bytes)?;
    let start = Instant::now();
    let (mut cases, mut cut_short) = (Vec::new(), Vec::new());
    for (done, &operation) in operations.iter().enumerate() {
        tell(&harness, &Update::Progress(0.0, operation.name().into()))?;
        let left = plan.seconds * CALIBRATION_SHARE - harness.since(start)?;
        let found = calibrate(&harness, operation, left / (operations.len() - done) as f64)?;
        if found.len() < harness.memory.sizes(operation).len() {
            cut_short.push(operation.name().into());
        }
        cases.extend(found);
    }
    let rounds = run_rounds(&harness, &mut cases, start, plan.seconds)?;

    let ranks = harness.world().size();
    for Case { bytes, prepared: Prepared { call, .. }, candidates } in cases {
        let mut rivals = Vec::from_iter(candidates.into_iter().map(|candidate| candidate.timing));
        let (operation, default) = (call.operation().name().into(), rivals.remove(0));
        let size_in_rules = glass_coll::size_in_rules(&call, ranks);
        tell(&harness, &Update::Point(Point { operation, bytes, size_in_rules, default, rivals }))?;
    }
    if harness.world().rank == 0 {
        tell(&harness, &Update::Job(Job { ranks, hosts: harness.hosts()?, rounds, cut_short }))?;
    }
    harness.close()
}

/// Tries ever longer calls, until the next would take it past `seconds`.
fn calibrate(harness: &Harness, operation: Operation, seconds: f64) -> Result<Vec<Case>> {
    let sizes = harness.memory.sizes(operation);
    let shortest = harness.memory.prepare(operation, sizes[0]).call;
    let mut communicators = vec![harness.default.clone()];
    // Dissemination is only another name for the barrier's `bruck`.
    for &algorithm in catalogue(operation).iter().filter(|&&it| it != Algorithm::Dissemination) {
        if algorithm.fits(&shortest, harness.world().size()) {
            communicators.push(harness.rival(operation, algorithm)?);
        }
    }
    let (start, mut cases) = (Instant::now(), Vec::new());
    for bytes in sizes {
        let prepared = harness.memory.prepare(operation, bytes);
        let mut candidates = Vec::new();
        for collectives in communicators.iter().cloned() {
            // The first call may connect sockets and map memory.
            harness.time(&collectives, &prepared, 1)?;
            let second = Instant::now();
            harness.time(&collectives, &prepared, 1)?;
            let (cost, timing) = (harness.since(second)?, describe(&collectives, &prepared.call)?);
            candidates.push(Candidate { collectives, cost, timing });
        }
        // The next size takes two calls of each, at up to twice the cost.
        let next = 4.0 * candidates.iter().map(|candidate| candidate.cost).sum::<f64>();
        cases.push(Case { bytes, prepared, candidates });
        if harness.since(start)? + next > seconds {
            break;
        }
    }
    Ok(cases)
}

/// Returns the number of rounds that were run.
fn run_rounds(harness: &Harness, cases: &mut [Case], start: Instant, budget: f64) -> Result<usize> {
    let (case_count, turns) =
        (cases.len(), cases.iter().map(|it| it.candidates.len()).sum::<usize>());
    let turn = (budget / (MOST_ROUNDS * turns) as f64).min(LONGEST_TURN_SECONDS);
    for round in 0..MOST_ROUNDS {
        let round_start = Instant::now();
        let mut announced = None;
        for (index, Case { prepared, candidates, .. }) in cases.iter_mut().enumerate() {
            let operation = prepared.call.operation();
            if announced.replace(operation) != Some(operation) {
                let rounds = round as f64 + index as f64 / case_count as f64;
                let by_time = start.elapsed().as_secs_f64() / budget;
                let done =
                    by_time.clamp(rounds / MOST_ROUNDS as f64, rounds / FEWEST_ROUNDS as f64);
                tell(harness, &Update::Progress(done.min(1.0), operation.name().into()))?;
            }
            // Whoever goes first finds the caches cold, so that changes each round.
            let count = candidates.len();
            for place in 0..count {
                let Candidate { collectives, cost, timing } =
                    &mut candidates[(round + place) % count];
                let calls = ((turn / *cost) as usize).clamp(1, MOST_CALLS_IN_A_TURN);
                timing.seconds.push(harness.time(collectives, prepared, calls)?);
            }
        }
        if round + 1 >= FEWEST_ROUNDS
            && harness.since(start)? + harness.since(round_start)? > budget
        {
            return Ok(round + 1);
        }
    }
    Ok(MOST_ROUNDS)
}

fn tell(harness: &Harness, report: &Update) -> Result<()> {
    if harness.world().rank == 0 {
        io::stdout().write_all(report.to_line().as_bytes())?;
    }
    Ok(())
}
