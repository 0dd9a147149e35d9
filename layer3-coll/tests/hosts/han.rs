//! The `han` component, on simulated hosts.

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::Peer;
use glass_coll::Operation::{self, *};
use glass_coll::{Call, Collectives, Communicator, Members};
use glass_pml::testing::Job;
use pretty_assertions::assert_eq;

use crate::{Group, Settings, framework, job, random_case, support};

const SERVED: [Operation; 5] = [Barrier, Bcast, Reduce, Allreduce, Allgather];

pub fn on_hosts(ranks: usize, hosts: usize) -> Job {
    job(ranks, &[("modex_simulated_hosts", &hosts.to_string())])
}

/// A communicator whose rank `i` is the job's rank `order[i]`.
pub fn reordered<'a>(job: &'a Job, order: &[u32], settings: Settings) -> Group<'a> {
    let (framework, context) = (framework(settings), support::new_context());
    let members: Members = order.iter().copied().map(Peer).collect();
    let side = |progress| {
        let world = Communicator::world(&framework, progress);
        let rank = order.iter().position(|&peer| peer as usize == world.rank).unwrap();
        Collectives::new(Communicator { context, rank, members: members.clone(), ..world })
    };
    Group { job, sides: job.ranks().iter().map(side).collect() }
}

#[test]
fn even_uneven_and_interleaved_placements_give_the_right_bytes() {
    let mut random = fastrand::Rng::with_seed(3);
    let placements: [(usize, &[u32], bool); 5] = [
        (2, &[0, 1, 2, 3], true),
        (2, &[2, 1, 0], true),
        (3, &[0, 1, 2, 3, 4, 5, 6], true),
        (2, &[0, 2, 1, 3], false),
        (3, &[6, 0, 3, 1, 5, 2, 4], false),
    ];
    for (hosts, order, keeps_rank_order) in placements {
        let job = on_hosts(order.len(), hosts);
        let case = |_| random_case(&SERVED, order.len(), &[0, 1, 5, 300], &mut random);
        let cases = Vec::from_iter((0..80).map(case));
        for (case, (component, _)) in cases.iter().zip(reordered(&job, order, &[]).check(&cases)) {
            let needs_order = !case.commutes && matches!(case.operation, Reduce | Allreduce);
            let expected = if needs_order && !keeps_rank_order { "tuned" } else { "han" };
            assert_eq!(component, expected, "{order:?} {case:?}");
        }
    }
}

#[test]
fn it_declines_unless_there_are_two_levels() {
    for (hosts, taker) in [(1, "tuned"), (2, "han"), (3, "han"), (4, "tuned")] {
        let job = on_hosts(4, hosts);
        assert_eq!(Group::world(&job, &[("coll", "^sm")]).taker(Allreduce, 3), taker);
    }
}

#[test]
fn only_leaders_send_messages_once_the_hosts_have_their_segments() {
    let job = on_hosts(6, 2);
    let world = Group::world(&job, &[("coll_sm_setup_after", "0")]);
    world.taker(Barrier, 0);
    let sent = || Vec::from_iter(job.ranks().iter().map(|rank| rank.pml().traffic().unwrap().sent));
    let before = sent();
    world.taker(Allreduce, 3);
    let more = Vec::from_iter(sent().iter().zip(before).map(|(after, before)| after - before));
    assert_eq!(more, [1, 0, 0, 1, 0, 0]);
}

#[test]
fn no_rank_leaves_a_barrier_before_the_last_arrives_at_either_level() {
    for (hosts, latecomer) in [(1, 2), (2, 0), (2, 3)] {
        let job = on_hosts(4, hosts);
        let world = Group::world(&job, &[("coll_sm_setup_after", "0")]);
        world.taker(Barrier, 0);
        let left = Rc::new(Cell::new(0));
        let arrive = |rank: usize| {
            let (side, left) = (world.sides[rank].clone(), left.clone());
            job.ranks()[rank].spawn(async move {
                side.run_async(&Call::Barrier).await.unwrap();
                left.set(left.get() + 1);
            });
        };
        (0..4).filter(|&rank| rank != latecomer).for_each(arrive);
        assert_eq!(job.step_until(|| left.get() > 0), None);
        arrive(latecomer);
        assert_eq!(job.step_until(|| left.get() == 4), Some(()));
    }
}
