//! The `sm` component.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use glass_btl::{Event, Peer};
use glass_coll::Operation::{self, *};
use glass_coll::{Call, Collectives, Communicator, Failure, Operands, Operator, Reduction, Root};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Primitive};
use pretty_assertions::assert_eq;

use crate::reference::Case;
use crate::{Group, framework, job, plain_case, random_case, support};

const SERVED: [Operation; 11] = [
    Bcast,
    Barrier,
    Reduce,
    Allreduce,
    Allgather,
    Allgatherv,
    Alltoall,
    ReduceScatter,
    ReduceScatterBlock,
    Scan,
    Exscan,
];
const AT_ONCE: (&str, &str) = ("coll_sm_setup_after", "0");
const SMALL_SLOTS: (&str, &str) = ("coll_sm_stage_size", "1k");

fn fragments_sent(job: &Job) -> u64 {
    job.ranks().iter().map(|rank| rank.pml().traffic().unwrap().sent).sum()
}

#[test]
fn any_run_of_calls_gives_the_right_bytes_and_sends_no_message() {
    // Elements are 3 or 4 bytes: round a flag slot's 624 bytes, a data slot's 1024, and many slots.
    let counts = [0, 1, 2, 13, 156, 157, 208, 209, 256, 257, 342, 1500, 6000];
    let (mut random, mut algorithms) = (fastrand::Rng::with_seed(1), BTreeSet::new());
    for ranks in [2, 3, 4, 5, 8, 11] {
        let job = job(ranks, &[]);
        let crowded = [
            SMALL_SLOTS,
            ("coll_sm_crowded", "yes"),
            ("coll_sm_whole_max_bytes", "0"),
            ("coll_sm_crowded_whole_max_bytes", "0"),
        ];
        let roomy = [SMALL_SLOTS, ("coll_sm_crowded", "no"), ("coll_sm_whole_max_bytes", "2k")];
        let plain = [
            ("tuning", "plain"),
            ("coll_sm_stage_size", "9k"),
            ("coll_sm_crowded", "no"),
            ("coll_sm_whole_max_bytes", "6k"),
        ];
        for settings in [&crowded[..], &roomy, &plain] {
            let world = Group::world(&job, &[settings, &[AT_ONCE]].concat());
            world.taker(Barrier, 0);
            let before = fragments_sent(&job);
            let case = |_| random_case(&SERVED, ranks, &counts, &mut random);
            for (component, algorithm) in world.check(&Vec::from_iter((0..360 / ranks).map(case))) {
                assert_eq!(component, "sm");
                algorithms.insert(algorithm);
            }
            assert_eq!(fragments_sent(&job), before);
        }
    }
    assert_eq!(algorithms.len(), 6, "{algorithms:?}");
}

#[test]
fn a_crowd_raises_the_limit_for_whole_vectors_in_a_reduce() {
    let job = job(8, &[]);
    let algorithms = |crowded, raised| {
        let settings =
            [AT_ONCE, ("coll_sm_crowded", crowded), ("coll_sm_crowded_whole_max_bytes", raised)];
        let cases = [(Reduce, 2), (Reduce, 1024), (Scan, 1024), (Allreduce, 1024)];
        let cases = cases.map(|(operation, count)| plain_case(operation, 8, count));
        Vec::from_iter(Group::world(&job, &settings).check(&cases).into_iter().map(|it| it.1))
    };
    let (whole, split, subtrees) = ("combine_whole", "combine_split", "combine_subtrees");
    assert_eq!(algorithms("yes", "256k"), [whole, whole, subtrees, split]);
    assert_eq!(algorithms("yes", "0"), [whole, split, subtrees, split]);
    assert_eq!(algorithms("no", "256k"), [whole, split, subtrees, split]);
}

#[test]
fn a_rank_that_never_has_to_wait_does_not_overwrite_what_is_unread() {
    let job = job(3, &[]);
    let world = Group::world(&job, &[AT_ONCE, SMALL_SLOTS]);
    for (operation, count) in [(Bcast, 2), (Reduce, 2), (Bcast, 300), (Reduce, 200)]
        .into_iter()
        .chain([(Scan, 2), (Exscan, 200), (Scan, 3000)])
    {
        let case = |seed| Case { seed, ..plain_case(operation, 3, count) };
        world.check(&Vec::from_iter((0..40).map(case)));
    }
}

#[test]
fn a_communicators_first_calls_are_left_to_others() {
    let job = job(3, &[]);
    let world = Group::world(&job, &[("coll_sm_setup_after", "2")]);
    assert_eq!([(); 3].map(|()| world.taker(Barrier, 0)), ["tuned", "tuned", "sm"]);
}

#[test]
fn among_many_ranks_it_takes_only_calls_with_data_for_every_pair() {
    let job = job(4, &[]);
    let takers = |most| {
        let world = Group::world(&job, &[AT_ONCE, ("coll_sm_max_ranks", most)]);
        [Barrier, Allreduce, Alltoall].map(|operation| world.taker(operation, 8))
    };
    assert_eq!(takers("3"), ["tuned", "tuned", "sm"]);
    assert_eq!(takers("4"), ["sm"; 3]);
}

#[test]
fn it_stands_down_unless_every_rank_is_reached_through_shared_memory() {
    for setting in [("btl", "tcp,self"), ("modex_simulated_hosts", "2")] {
        let job = job(5, &[setting]);
        let framework = framework(&[AT_ONCE, ("coll", "^han")]);
        // In some of these orders the first and the last rank share a host, and only rank 0 finds out.
        for order in [[0, 1, 2, 3, 4], [0, 3, 4, 2, 1], [0, 1, 3, 4, 2], [4, 0, 1, 2, 3]] {
            let (context, members) = (support::new_context(), order.map(Peer));
            let side = |(peer, progress)| {
                Collectives::new(Communicator {
                    context,
                    rank: members.iter().position(|it| it.index() == peer).unwrap(),
                    members: members.into_iter().collect(),
                    ..Communicator::world(&framework, progress)
                })
            };
            let sides = job.ranks().iter().enumerate().map(side).collect();
            assert_eq!(Group { job: &job, sides }.taker(Bcast, 9), "tuned");
        }
    }
}

#[test]
fn if_one_rank_has_no_memory_then_none_uses_it() {
    let job = job(3, &[]);
    for poor_rank in [0, 2] {
        for (limit, first) in [("0", "tuned"), ("100k", "sm")] {
            let context = support::new_context();
            let side = |(rank, progress)| {
                let limit = if rank == poor_rank { limit } else { "16m" };
                let framework = framework(&[AT_ONCE, ("coll_sm_max_memory", limit)]);
                Collectives::new(Communicator {
                    context,
                    ..Communicator::world(&framework, progress)
                })
            };
            let world =
                Group { job: &job, sides: job.ranks().iter().enumerate().map(side).collect() };
            let takers = [1, 1000, 1].map(|count| world.taker(Allreduce, count));
            assert_eq!(takers, [first, "tuned", "tuned"]);
        }
    }
}

#[test]
fn memory_is_capped_and_comes_back_when_a_communicator_is_freed() {
    let job = job(2, &[]);
    // The two ranks share this framework, so it is enough for two communicators' segments.
    let framework = framework(&[AT_ONCE, ("coll_sm_max_memory", "50k")]);
    let new = || Group { job: &job, sides: support::communicator(&job, &framework) };
    let groups = [new(), new(), new()];
    assert_eq!(groups.each_ref().map(|group| group.taker(Barrier, 0)), ["sm", "sm", "tuned"]);
    drop(groups);
    assert_eq!(new().taker(Barrier, 0), "sm");
}

/// `operation` on `len` bytes, or on blocks of so many.
fn call_on(operation: Operation, ranks: usize, root: usize, len: usize) -> Call {
    let (bytes, root) = (|len| Buffer::from_bytes(&vec![1; len]), Root::Rank(root));
    let op = Reduction::predefined(Operator::Sum, Primitive::U8).unwrap();
    let operands = |blocks| Operands { send: Some(bytes(blocks * len)), recv: bytes(len), op };
    let send = Some(bytes(len));
    match operation {
        Barrier => Call::Barrier,
        Bcast => Call::Bcast { data: bytes(len), root },
        Reduce => Call::Reduce { operands: operands(1), root },
        Allreduce => Call::Allreduce(operands(1)),
        Scan => Call::Scan(operands(1)),
        Exscan => Call::Exscan(operands(1)),
        Allgather => Call::Allgather { send, recv: bytes(ranks * len) },
        Allgatherv => Call::Allgatherv { send, recv: (0..ranks).map(|_| bytes(len)).collect() },
        Alltoall => Call::Alltoall { send: Some(bytes(ranks * len)), recv: bytes(ranks * len) },
        ReduceScatterBlock => Call::ReduceScatterBlock(operands(ranks)),
        _ => Call::ReduceScatter { operands: operands(ranks), lengths: vec![len; ranks] },
    }
}

#[test]
fn counts_that_differ_fail_every_rank_that_needs_the_data_and_leave_all_in_step() {
    let lens = [0, 1, 8, 200, 624, 625, 1024, 1025, 5000];
    let mut random = fastrand::Rng::with_seed(4);
    for ranks in [2, 3, 6] {
        let job = job(ranks, &[]);
        for _ in 0..150 {
            let crowded = ("coll_sm_crowded", ["no", "yes"][random.usize(..2)]);
            let limit = ("coll_sm_whole_max_bytes", ["0", "2k"][random.usize(..2)]);
            let spins = ("coll_sm_crowded_spins", "0");
            let world = Group::world(&job, &[AT_ONCE, SMALL_SLOTS, crowded, limit, spins]);
            // Sometimes the data slots are there, and sometimes only some ranks will want them.
            world.taker(Allreduce, [1, 1000][random.usize(..2)]);

            let (operation, root) = (SERVED[random.usize(..SERVED.len())], random.usize(..ranks));
            let pair = random.choose_multiple(lens, 2);
            let lens = Vec::from_iter((0..ranks).map(|_| pair[random.usize(..2)]));
            let calls = lens.iter().map(|&len| call_on(operation, ranks, root, len)).collect();
            for (rank, outcome) in world.run(&[calls]).concat().iter().enumerate() {
                let needed = match operation {
                    Barrier => 0..0,
                    Bcast => root..root + 1,
                    Reduce if rank != root => 0..0,
                    Scan | Exscan => 0..rank,
                    _ => 0..ranks,
                };
                let must_fail = lens[needed].iter().any(|&len| len != lens[rank]);
                assert!(outcome.is_err() || !must_fail, "{operation} {lens:?}, root {root}");
            }
            let next = |_| random_case(&SERVED, ranks, &[1, 400], &mut random);
            world.check(&[(); 3].map(next));
        }
    }
}

#[test]
fn ranks_that_disagree_are_told_how() {
    let job = job(2, &[]);
    let world = Group::world(&job, &[AT_ONCE]);
    world.taker(Barrier, 0);
    let bytes = |len| Buffer::from_bytes(&vec![0; len]);
    let listing = |lens: [usize; 2]| Call::Allgatherv { send: None, recv: lens.map(bytes).into() };
    let sends_too_little = Call::Allgather { send: Some(bytes(3)), recv: bytes(8) };
    let four = || call_on(Allgather, 2, 0, 4);
    for (calls, complaint) in [
        ([Call::Barrier, four()], "rank 1 is in allgather, but this rank is in barrier"),
        ([1, 0].map(|root| call_on(Bcast, 2, root, 4)), "rank 1 names rank 0 as the root"),
        ([listing([8, 4]), listing([4, 8])], "rank 1 lists other counts"),
        ([four(), call_on(Allgather, 2, 0, 3)], "rank 1 sent 3 bytes"),
        ([four(), sends_too_little], "this allgather has failed on rank 1"),
    ] {
        let outcomes: Vec<Result<(), Failure>> = world.run(&[calls.into()]).concat();
        let message = outcomes[0].clone().unwrap_err().to_string();
        assert!(message.starts_with(complaint), "{message}");
        assert!(outcomes[1].is_err());
        assert_eq!(world.taker(Alltoall, 500), "sm");
    }
}

#[test]
fn a_listener_hears_why_a_call_is_passed_on_and_when_sm_takes_over() {
    let (job, heard) = (job(2, &[]), Rc::new(RefCell::new(Vec::new())));
    let log = heard.clone();
    let runtime = job.ranks()[0].runtime();
    let framework = glass_coll::Framework::open(runtime).unwrap();
    let world = Group { job: &job, sides: support::communicator(&job, &framework) };
    runtime.events.listen(move |event| match *event {
        Event::Selection { component: "sm", why, .. } => log.borrow_mut().push(why.to_owned()),
        Event::Collective { component, .. } => log.borrow_mut().push(component.into()),
        _ => {}
    });
    let ask = |operation, story: &[&str]| {
        world.taker(operation, 1);
        let heard = heard.take();
        assert!(story.iter().all(|part| heard.iter().any(|it| it.contains(part))), "{heard:?}");
    };
    (0..4).for_each(|_| ask(Barrier, &["takes over after a communicator's first 4", "tuned"]));
    ask(Barrier, &["takes over: the ranks have mapped a shared segment"]);
    ask(Gather, &["it has no gather", "tuned"]);
}
