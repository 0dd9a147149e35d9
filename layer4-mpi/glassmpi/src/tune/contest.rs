//! What each rank of the job does: find the sizes that the time allows, and then run the rounds.
//!
//! A round visits every operation, size and contestant. So each size's rounds are spread over the
//! whole run, and a win that holds only while the machine is in one mood does not repeat.

use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use glass_coll::{Algorithm, Collectives, Operation, catalogue};

use super::Scope;
use super::arena::{Arena, describe};
use super::calls::Prepared;
use super::timings::{Job, Point, Report, Timing};

/// These are run even if they overstay the time.
const FEWEST_ROUNDS: usize = 7;
const MOST_ROUNDS: usize = 21;
/// The scouting's share of the time. It makes two calls wherever a round makes at least one.
const SCOUTING_SHARE: f64 = 2.0 / 12.0;
const LONGEST_TURN_SECONDS: f64 = 2e-3;
const MOST_CALLS_IN_A_TURN: usize = 200;

/// One operation at one size.
struct Heat {
    bytes: usize,
    prepared: Prepared,
    /// The default comes first.
    runners: Vec<Runner>,
}

struct Runner {
    collectives: Rc<Collectives>,
    /// The real time for one call, with the work around it.
    cost: f64,
    timing: Timing,
}

pub fn take_part(scope: &Scope) -> Result<()> {
    let arena = Arena::open(scope.max_bytes)?;
    let start = Instant::now();
    let (mut heats, mut cut_short) = (Vec::new(), Vec::new());
    for (done, &operation) in scope.ops.iter().enumerate() {
        tell(&arena, &Report::Progress(0.0, operation.name().into()))?;
        let left = scope.seconds * SCOUTING_SHARE - arena.since(start)?;
        let found = scout(&arena, operation, left / (scope.ops.len() - done) as f64)?;
        if found.len() < arena.memory.sizes(operation).len() {
            cut_short.push(operation.name().into());
        }
        heats.extend(found);
    }
    let rounds = run_rounds(&arena, &mut heats, start, scope.seconds)?;

    let ranks = arena.world().size();
    for Heat { bytes, prepared: Prepared { call, .. }, runners } in heats {
        let mut rivals = Vec::from_iter(runners.into_iter().map(|runner| runner.timing));
        let (operation, default) = (call.operation().name().into(), rivals.remove(0));
        let size_in_rules = glass_coll::size_in_rules(&call, ranks);
        tell(&arena, &Report::Point(Point { operation, bytes, size_in_rules, default, rivals }))?;
    }
    if arena.world().rank == 0 {
        tell(&arena, &Report::Job(Job { ranks, hosts: arena.hosts()?, rounds, cut_short }))?;
    }
    arena.close()
}

/// Tries ever longer calls, until the next would take it past `seconds`.
fn scout(arena: &Arena, operation: Operation, seconds: f64) -> Result<Vec<Heat>> {
    let sizes = arena.memory.sizes(operation);
    let shortest = arena.memory.prepare(operation, sizes[0]).call;
    let mut contestants = vec![arena.default.clone()];
    // Dissemination is only another name for the barrier's `bruck`.
    for &algorithm in catalogue(operation).iter().filter(|&&it| it != Algorithm::Dissemination) {
        if algorithm.fits(&shortest, arena.world().size()) {
            contestants.push(arena.rival(operation, algorithm)?);
        }
    }
    let (start, mut heats) = (Instant::now(), Vec::new());
    for bytes in sizes {
        let prepared = arena.memory.prepare(operation, bytes);
        let mut runners = Vec::new();
        for collectives in contestants.iter().cloned() {
            // The first call may connect sockets and map memory.
            arena.time(&collectives, &prepared, 1)?;
            let second = Instant::now();
            arena.time(&collectives, &prepared, 1)?;
            let (cost, timing) = (arena.since(second)?, describe(&collectives, &prepared.call)?);
            runners.push(Runner { collectives, cost, timing });
        }
        // The next size takes two calls of each, at up to twice the cost.
        let next = 4.0 * runners.iter().map(|runner| runner.cost).sum::<f64>();
        heats.push(Heat { bytes, prepared, runners });
        if arena.since(start)? + next > seconds {
            break;
        }
    }
    Ok(heats)
}

/// Returns how many there were.
fn run_rounds(arena: &Arena, heats: &mut [Heat], start: Instant, budget: f64) -> Result<usize> {
    let (heat_count, turns) = (heats.len(), heats.iter().map(|it| it.runners.len()).sum::<usize>());
    let turn = (budget / (MOST_ROUNDS * turns) as f64).min(LONGEST_TURN_SECONDS);
    for round in 0..MOST_ROUNDS {
        let round_start = Instant::now();
        let mut announced = None;
        for (index, Heat { prepared, runners, .. }) in heats.iter_mut().enumerate() {
            let operation = prepared.call.operation();
            if announced.replace(operation) != Some(operation) {
                let rounds = round as f64 + index as f64 / heat_count as f64;
                let by_time = start.elapsed().as_secs_f64() / budget;
                let done =
                    by_time.clamp(rounds / MOST_ROUNDS as f64, rounds / FEWEST_ROUNDS as f64);
                tell(arena, &Report::Progress(done.min(1.0), operation.name().into()))?;
            }
            // Whoever goes first finds the caches cold, so that changes each round.
            let count = runners.len();
            for place in 0..count {
                let Runner { collectives, cost, timing } = &mut runners[(round + place) % count];
                let calls = ((turn / *cost) as usize).clamp(1, MOST_CALLS_IN_A_TURN);
                timing.seconds.push(arena.time(collectives, prepared, calls)?);
            }
        }
        if round + 1 >= FEWEST_ROUNDS && arena.since(start)? + arena.since(round_start)? > budget {
            return Ok(round + 1);
        }
    }
    Ok(MOST_ROUNDS)
}

fn tell(arena: &Arena, report: &Report) -> Result<()> {
    if arena.world().rank == 0 {
        io::stdout().write_all(report.to_line().as_bytes())?;
    }
    Ok(())
}
