//! What must hold besides the right bytes.

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::mca::Params;
use glass_coll::{
    Call, Collectives, Failure, Operands, Operation, Operator, Reduction, Style, catalogue,
};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Primitive};
use pretty_assertions::assert_eq;

use crate::memory::Memory;
use crate::reference::Case;
use crate::{MAX_RANKS, forcing, intercommunicator, support};

fn case(operation: Operation, ranks: usize, seed: u64) -> Case {
    Case {
        operation,
        ranks,
        divide: None,
        root: 0,
        count: 30,
        in_place: false,
        commutes: true,
        seed,
    }
}

/// Starts a barrier on all ranks but `late`, lets every message arrive, and then starts that one.
/// Returns who left too early.
fn early_leavers(job: &Job, sides: &[Rc<Collectives>], late: usize) -> Vec<usize> {
    let left: Rc<[Cell<bool>]> = sides.iter().map(|_| Cell::new(false)).collect();
    let enter = |rank: usize| {
        let (plan, left) =
            (sides[rank].plan(Call::Barrier, Style::Nonblocking).unwrap(), left.clone());
        job.ranks()[rank].spawn(async move { left[rank].set(plan.start().await.is_ok()) });
    };
    (0..sides.len()).filter(|&rank| rank != late).for_each(enter);
    while job.ranks().iter().filter(|rank| rank.step().unwrap()).count() > 0 {}
    let early = Vec::from_iter((0..sides.len()).filter(|&rank| left[rank].get()));
    enter(late);
    job.step_until(|| left.iter().all(Cell::get)).expect("the barrier ends");
    early
}

#[test]
fn nobody_leaves_a_barrier_before_the_last_has_entered() {
    let mut random = fastrand::Rng::with_seed(3);
    for ranks in 1..=MAX_RANKS {
        let job = Job::unruly(ranks, &Params::default(), random.u64(..));
        for &algorithm in catalogue(Operation::Barrier) {
            let sides =
                support::communicator(&job, &forcing(Operation::Barrier, algorithm, &mut random));
            let latecomers =
                if ranks <= 9 { Vec::from_iter(0..ranks) } else { vec![random.usize(..ranks)] };
            for late in latecomers {
                assert_eq!(early_leavers(&job, &sides, late), [], "{algorithm}, {late} of {ranks}");
            }
        }
    }
    let (job, case) = (
        Job::new(5, &Params::default()),
        Case { divide: Some(2), ..case(Operation::Barrier, 5, 0) },
    );
    let sides = intercommunicator(&job, &support::framework(&[("coll", "inter,libnbc")]), &case);
    for late in 0..5 {
        assert_eq!(early_leavers(&job, &sides, late), [], "two groups, {late} late");
    }
}

#[test]
fn a_sum_of_floats_has_the_same_bits_on_every_rank_in_every_run() {
    for (&algorithm, ranks) in
        catalogue(Operation::Allreduce).iter().flat_map(|a| [(a, 7), (a, 12)])
    {
        let mut sums = Vec::new();
        for network_seed in 0..3 {
            let mut random = fastrand::Rng::with_seed(4);
            let job = Job::unruly(ranks, &Params::default(), network_seed);
            let sides =
                support::communicator(&job, &forcing(Operation::Allreduce, algorithm, &mut random));
            let calls = Vec::from_iter((0..ranks).map(|_| {
                let floats = (0..25).map(|_| (random.f32() - 0.5) * 10f32.powi(random.i32(-3..4)));
                let recv = Buffer::from_bytes(&Vec::from_iter(floats.flat_map(f32::to_ne_bytes)));
                let op = Reduction::predefined(Operator::Sum, Primitive::F32).unwrap();
                Call::Allreduce(Operands { send: None, recv, op })
            }));
            assert_eq!(support::run(&job, &sides, &calls), vec![Ok(()); ranks]);
            sums.extend(calls.iter().map(|call| call.operands().unwrap().recv.to_vec()));
        }
        sums.dedup();
        assert_eq!(sums.len(), 1, "{algorithm} on {ranks} ranks");
    }
}

#[test]
fn a_count_that_differs_fails_every_rank_that_depends_on_it_and_nobody_hangs() {
    use Operation::*;
    let mut random = fastrand::Rng::with_seed(5);
    let job = Job::unruly(6, &Params::default(), 5);
    for operation in
        [Bcast, Gather, Scatter, Allgather, Alltoall, Reduce, Allreduce, ReduceScatterBlock, Scan]
    {
        for algorithm in catalogue(operation) {
            let forced = format!("coll_tuned_{operation}_algorithm");
            let framework = support::framework(&[("coll", "libnbc"), (&forced, algorithm.name())]);
            for count in [0, 12, 60] {
                let (case, mut memory) = (case(operation, 6, 0), Memory::new(0));
                let (mut calls, odd) = (case.calls(&mut memory), random.usize(..6));
                calls[odd] = Case { count, ..case }.calls(&mut memory).swap_remove(odd);
                let outcomes = support::run(&job, &support::communicator(&job, &framework), &calls);
                let must_fail = match operation {
                    Bcast | Scatter if odd == 0 => 1..6,
                    Bcast | Scatter => odd..odd + 1,
                    Gather | Reduce => 0..1,
                    Scan => odd.max(1)..6,
                    _ => 0..6,
                };
                // A rank that expects nothing cannot get wrong data.
                for rank in must_fail.filter(|&rank| rank != odd || count > 0) {
                    let has_failed = matches!(outcomes[rank], Err(Failure::Truncated { .. }));
                    assert!(
                        has_failed,
                        "{operation} by {algorithm}, {count} on {odd}: {outcomes:?}"
                    );
                }
                assert!(outcomes.iter().any(Result::is_err), "{operation} by {algorithm}");
            }
        }
    }
}

/// Half of the long vector is as long as the short one, so the lengths alone would not tell.
#[test]
fn ranks_that_choose_different_algorithms_take_none_of_each_others_messages() {
    let job = Job::new(2, &Params::default());
    let settings = [("coll", "libnbc"), ("coll_tuned_allreduce_pair_max_bytes", "8")];
    let sides = support::communicator(&job, &support::framework(&settings));
    let has_ended = Rc::new(Cell::new(false));
    for (rank, len) in [8, 16].into_iter().enumerate() {
        let op = Reduction::predefined(Operator::Sum, Primitive::U8).unwrap();
        let call = Call::Allreduce(Operands { send: None, recv: Buffer::scratch(len), op });
        let (plan, has_ended) =
            (sides[rank].plan(call, Style::Nonblocking).unwrap(), has_ended.clone());
        job.ranks()[rank].spawn(async move {
            let _ = plan.start().await;
            has_ended.set(true);
        });
    }
    assert_eq!(job.step_until(|| has_ended.get()), None);
}

#[test]
fn calls_in_flight_together_do_not_mix_whatever_order_they_start_in() {
    let ranks = 5;
    let job = Job::unruly(ranks, &Params::default(), 6);
    let sides = support::communicator(&job, &support::framework(&[("coll", "libnbc")]));
    let mut memory = Memory::new(6);
    let mut plans = vec![Vec::new(); ranks];
    for (seed, &operation) in (0..).zip(Operation::ALL.iter().chain(Operation::ALL)) {
        let style = if seed % 3 == 0 { Style::Nonblocking } else { Style::Persistent };
        for (rank, call) in
            case(operation, ranks, seed << 32).calls(&mut memory).into_iter().enumerate()
        {
            plans[rank].push(sides[rank].plan(call, style).unwrap());
        }
    }
    let mut random = fastrand::Rng::with_seed(6);
    for _restart in 0..2 {
        let running = Rc::new(Cell::new(ranks * plans[0].len()));
        for (progress, plans) in job.ranks().iter().zip(&mut plans) {
            random.shuffle(plans);
            for plan in plans.iter() {
                let (run, running) = (plan.clone().start(), running.clone());
                progress.spawn(async move {
                    assert_eq!(run.await, Ok(()));
                    running.set(running.get() - 1);
                });
            }
        }
        job.step_until(|| running.get() == 0).expect("every call ends");
        assert!(memory.is_as_expected());
    }
}

#[test]
fn the_reference_notices_a_call_that_never_ran_or_ran_out_of_order() {
    for &operation in Operation::ALL.iter().filter(|&&operation| operation != Operation::Barrier) {
        let mut memory = Memory::new(7);
        case(operation, 3, 7).calls(&mut memory);
        assert!(!memory.is_as_expected(), "{operation}");
    }
    let (job, mut memory) = (Job::new(3, &Params::default()), Memory::new(7));
    let mut calls = Case { commutes: false, ..case(Operation::Allreduce, 3, 7) }.calls(&mut memory);
    calls.swap(0, 1);
    support::run(&job, &support::communicator(&job, &support::framework(&[])), &calls);
    assert!(!memory.is_as_expected());
}
