//! `sm` and `han`, over the real transports, against the plain reference.

mod han;
#[path = "../algorithms/memory.rs"]
mod memory;
mod order;
#[path = "../algorithms/reference.rs"]
mod reference;
mod sm;
#[path = "../support/mod.rs"]
mod support;

use std::rc::Rc;

use glass_btl::open_btls;
use glass_coll::{Call, Collectives, Failure, Framework, Operation, Style};
use glass_pml::testing::Job;
use pretty_assertions::assert_eq;

use crate::memory::Memory;
use crate::reference::Case;

type Settings<'a> = &'a [(&'a str, &'a str)];

/// One communicator, seen from each of its ranks.
struct Group<'a> {
    job: &'a Job,
    /// In the job's rank order, which need not be the communicator's.
    sides: Vec<Rc<Collectives>>,
}

/// With every component allowed.
fn framework(settings: Settings) -> Rc<Framework> {
    support::framework(&[&[("coll", "")], settings].concat())
}

fn job(ranks: usize, settings: Settings) -> Job {
    Job::over(ranks, &support::params(settings), open_btls)
}

impl Group<'_> {
    fn world<'a>(job: &'a Job, settings: Settings) -> Group<'a> {
        Group { job, sides: support::communicator(job, &framework(settings)) }
    }

    /// Each rank makes its blocking calls one after another, as fast as it can.
    fn run(&self, calls: &[Vec<Call>]) -> Vec<Vec<Result<(), Failure>>> {
        self.job.run(|rank, _| {
            let side = self.sides[rank].clone();
            let own = calls.iter().map(|calls| calls[side.communicator().rank].clone());
            let own = Vec::from_iter(own);
            async move {
                let mut outcomes = Vec::new();
                for call in &own {
                    outcomes.push(side.run_async(call).await);
                }
                outcomes
            }
        })
    }

    /// Runs the cases back to back and checks every byte. Returns who would now take each, and how.
    fn check(&self, cases: &[Case]) -> Vec<(String, &'static str)> {
        let mut memories = Vec::from_iter(cases.iter().map(|case| Memory::new(case.seed)));
        let calls = cases.iter().zip(&mut memories).map(|(case, memory)| case.calls(memory));
        let calls = Vec::from_iter(calls);
        assert_eq!(self.run(&calls), vec![vec![Ok(()); cases.len()]; self.sides.len()]);
        for (case, memory) in cases.iter().zip(&memories) {
            assert!(memory.is_as_expected(), "a wrong result in {case:?}");
        }
        let side = &self.sides[0];
        let taker = |calls: &Vec<Call>| {
            let call = &calls[side.communicator().rank];
            let (component, choice) = support::decision(side, call, Style::Blocking);
            (component, choice.algorithm.name())
        };
        calls.iter().map(taker).collect()
    }

    /// Who takes a call on so many elements, once it has been made.
    fn taker(&self, operation: Operation, count: usize) -> String {
        self.check(&[plain_case(operation, self.sides.len(), count)]).remove(0).0
    }
}

fn plain_case(operation: Operation, ranks: usize, count: usize) -> Case {
    Case {
        operation,
        ranks,
        divide: None,
        root: 0,
        count,
        in_place: false,
        commutes: true,
        seed: 1,
    }
}

fn random_case(
    operations: &[Operation],
    ranks: usize,
    counts: &[usize],
    random: &mut fastrand::Rng,
) -> Case {
    let operation = *random.choice(operations).unwrap();
    Case {
        root: random.usize(..ranks),
        in_place: random.bool(),
        commutes: random.bool(),
        seed: random.u64(..),
        ..plain_case(operation, ranks, *random.choice(counts).unwrap())
    }
}
