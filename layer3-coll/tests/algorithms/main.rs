//! Every algorithm against a plain reference, over networks that delay and reorder.

mod guarantees;
mod memory;
mod reference;
#[path = "../support/mod.rs"]
mod support;

use std::rc::Rc;

use glass_btl::Peer;
use glass_btl::mca::Params;
use glass_coll::{Algorithm, Collectives, Communicator, Framework, Operation, Style, catalogue};
use glass_pml::testing::Job;
use pretty_assertions::assert_eq;

use crate::memory::Memory;
use crate::reference::Case;

const MAX_RANKS: usize = 33;

/// Runs the case, checks every byte, and returns the algorithm that ran.
fn check(job: &Job, sides: &[Rc<Collectives>], case: &Case) -> Algorithm {
    let mut memory = Memory::new(case.seed);
    let calls = case.calls(&mut memory);
    let algorithm = support::decision(&sides[0], &calls[0], Style::Nonblocking).1.algorithm;
    assert_eq!(support::run(job, sides, &calls), vec![Ok(()); case.ranks], "{algorithm} {case:?}");
    assert!(memory.is_as_expected(), "{algorithm} gave a wrong result in {case:?}");
    algorithm
}

/// Every root; and on few ranks, where it is cheap, every mix of in place and commuting as well.
fn cases(operation: Operation, ranks: usize, random: &mut fastrand::Rng) -> Vec<Case> {
    use Operation::*;
    let has_root = matches!(operation, Bcast | Gather | Gatherv | Reduce | Scatter | Scatterv);
    let mut cases = Vec::new();
    for root in 0..if has_root { ranks } else { 1 } {
        let first_mix = random.u8(..4);
        for mix in (first_mix..).take(if ranks <= 8 { 4 } else { 1 }) {
            // Round the number of ranks, and on both sides of the eager limit.
            let counts = [0, 1, 2, 5, ranks - 1, ranks + 1, 23, 71];
            let is_long_enough = ranks > 8 && !matches!(operation, Allreduce | Scan | Exscan);
            let count = counts[random.usize(..if is_long_enough { 4 } else { 8 })];
            let (in_place, commutes, seed) = (mix & 1 == 1, mix & 2 == 0, random.u64(..));
            cases.push(Case {
                operation,
                ranks,
                divide: None,
                root,
                count,
                in_place,
                commutes,
                seed,
            });
        }
    }
    cases
}

/// `tuned`'s choices, with `algorithm` forced, and some segment size and fanout.
fn forcing(
    operation: Operation,
    algorithm: Algorithm,
    random: &mut fastrand::Rng,
) -> Rc<Framework> {
    let name = |suffix| format!("coll_tuned_{operation}_algorithm{suffix}");
    let (segment, fanout) = (["0", "14", "70"][random.usize(..3)], &random.u8(1..6).to_string());
    support::framework(&[
        ("coll", "libnbc"),
        (&name(""), algorithm.name()),
        (&name("_segmentsize"), segment),
        (&name("_chain_fanout"), fanout),
        (&name("_knomial_radix"), fanout),
        (&name("_tree_fanout"), fanout),
        (&name("_max_requests"), fanout),
    ])
}

fn check_catalogue(operations: &[Operation]) {
    let mut random = fastrand::Rng::with_seed(operations[0] as u64);
    for ranks in 1..=MAX_RANKS {
        let job = Job::unruly(ranks, &Params::default(), random.u64(..));
        for &operation in operations {
            let only_one = catalogue(operation).is_empty().then_some(&Algorithm::Linear);
            for &algorithm in catalogue(operation).iter().chain(only_one) {
                let sides =
                    support::communicator(&job, &forcing(operation, algorithm, &mut random));
                let cases = cases(operation, ranks, &mut random);
                let mut ran = false;
                for case in &cases {
                    ran |= check(&job, &sides, case) == algorithm;
                }
                // A case that does not fit tests the fallback, so add one that fits if any can.
                let plain = Case { in_place: false, commutes: true, ..cases[0].clone() };
                if !ran && algorithm.fits(&plain.calls(&mut Memory::new(0))[0], ranks) {
                    assert_eq!(check(&job, &sides, &plain), algorithm);
                }
            }
        }
    }
}

#[test]
fn bcast() {
    check_catalogue(&[Operation::Bcast]);
}

#[test]
fn reduce() {
    check_catalogue(&[Operation::Reduce]);
}

#[test]
fn allreduce_and_scans() {
    check_catalogue(&[Operation::Allreduce, Operation::Scan, Operation::Exscan]);
}

#[test]
fn reduce_scatter() {
    check_catalogue(&[Operation::ReduceScatter, Operation::ReduceScatterBlock]);
}

#[test]
fn gather_and_scatter() {
    check_catalogue(&[
        Operation::Gather,
        Operation::Gatherv,
        Operation::Scatter,
        Operation::Scatterv,
    ]);
}

#[test]
fn allgather() {
    check_catalogue(&[Operation::Allgather, Operation::Allgatherv]);
}

#[test]
fn alltoall_and_neighbors() {
    use Operation::*;
    check_catalogue(&[Alltoall, Alltoallv, Alltoallw, NeighborAlltoall]);
}

#[test]
fn self_takes_every_call_of_a_lone_rank() {
    let (job, mut random) = (Job::new(1, &Params::default()), fastrand::Rng::with_seed(1));
    let sides = support::communicator(&job, &support::framework(&[("coll", "self")]));
    for &operation in Operation::ALL.iter().filter(|operation| !operation.is_neighborhood()) {
        for case in cases(operation, 1, &mut random) {
            assert_eq!(check(&job, &sides, &Case { count: 5, ..case }), Algorithm::Own("copy"));
        }
    }
}

#[test]
fn inter_takes_every_call_between_two_groups() {
    let framework = support::framework(&[("coll", "inter,libnbc,self")]);
    let mut random = fastrand::Rng::with_seed(2);
    let defined = |operation: &&Operation| {
        !operation.is_neighborhood() && !matches!(operation, Operation::Scan | Operation::Exscan)
    };
    for (ranks, divide) in [(2, 1), (4, 1), (5, 3), (9, 4)] {
        let job = Job::unruly(ranks, &Params::default(), random.u64(..));
        for &operation in Operation::ALL.iter().filter(defined) {
            for case in cases(operation, ranks, &mut random) {
                let case = Case { divide: Some(divide), in_place: false, ..case };
                check(&job, &intercommunicator(&job, &framework, &case), &case);
            }
        }
    }
}

fn intercommunicator(job: &Job, framework: &Rc<Framework>, case: &Case) -> Vec<Rc<Collectives>> {
    let context = support::new_context();
    let peers = |ranks: std::ops::Range<usize>| ranks.map(|rank| Peer(rank as u32)).collect();
    Vec::from_iter(job.ranks().iter().enumerate().map(|(rank, progress)| {
        Collectives::new(Communicator {
            context,
            rank: rank - case.group(rank).start,
            members: peers(case.group(rank)),
            remote: Some(peers(case.partners(rank))),
            ..Communicator::world(framework, progress)
        })
    }))
}
