//! Random legal programs, checked against MPI's rules of delivery and order, under each PML.
//!
//! Every rank starts all its sends, and receives in batches with random wildcards. A failure names
//! its seed, and `SEED=n` runs only that one.

use std::rc::Rc;

use glass_btl::mca::Params;
use glass_btl::{Peer, open_btls};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode, Pattern, Progress, Status};

#[derive(Clone, Copy, Debug)]
struct Planned {
    to: usize,
    envelope: Envelope,
    len: usize,
    mode: Mode,
    salt: u8,
}

impl Planned {
    fn bytes(&self) -> Vec<u8> {
        let period = Vec::from_iter((0..251).map(|at: u8| at ^ self.salt));
        period.repeat(self.len / 251 + 1)[..self.len].to_vec()
    }
}

fn plan(random: &mut fastrand::Rng, ranks: usize, longest: usize) -> Vec<Planned> {
    let message = |_| Planned {
        to: random.usize(..ranks),
        envelope: Envelope {
            context: random.u64(..2),
            source: random.u32(..ranks as u32),
            tag: random.i32(0..3),
        },
        len: random.usize(..=longest) >> random.u32(..12),
        mode: if random.u8(..5) == 0 { Mode::Synchronous } else { Mode::Standard },
        salt: random.u8(..),
    };
    (0..80).map(message).collect()
}

/// The receive must have got the oldest message of its sender that it accepts.
fn check(due: &mut Vec<Planned>, pattern: Pattern, status: Status, data: &Buffer, seed: u64) {
    let is_it = |it: &Planned| pattern.accepts(&it.envelope) && it.envelope.source == status.source;
    let oldest =
        due.remove(due.iter().position(is_it).unwrap_or_else(|| panic!("seed {seed}: unsent")));
    assert_eq!(
        (status.tag, status.bytes_received),
        (oldest.envelope.tag, oldest.len),
        "seed {seed}"
    );
    assert!(data.slice(0..oldest.len).to_vec() == oldest.bytes(), "seed {seed}: wrong bytes");
}

async fn program(
    rank: usize,
    progress: Rc<Progress>,
    plan: Rc<[Planned]>,
    longest: usize,
    seed: u64,
) {
    let (pml, mut random) = (progress.pml(), fastrand::Rng::with_seed(seed + rank as u64));
    let mine = plan.iter().filter(|it| it.envelope.source as usize == rank);
    let start = |it: &Planned| {
        pml.isend(Peer(it.to as u32), it.envelope, &Buffer::from_bytes(&it.bytes()), it.mode)
    };
    let sends: Vec<_> = mine.map(start).collect();

    let mut due: Vec<_> = plan.iter().filter(|it| it.to == rank).copied().collect();
    while !due.is_empty() {
        // Within a batch the wildcards are alike, so no receive can take another's only message.
        let (exact_source, exact_tag) = (random.bool(), random.bool());
        let mut batch = due.clone();
        random.shuffle(&mut batch);
        batch.truncate(random.usize(1..15));
        let receives = Vec::from_iter(batch.iter().map(|&Planned { envelope, .. }| {
            let (source, tag) =
                (exact_source.then_some(envelope.source), exact_tag.then_some(envelope.tag));
            let (pattern, data) =
                (Pattern { context: envelope.context, source, tag }, Buffer::scratch(longest));
            (pattern, pml.irecv(pattern, &data), data)
        }));
        for (pattern, request, data) in receives {
            check(&mut due, pattern, pml.completion(request).await, &data, seed);
        }
    }
    for send in sends {
        pml.completion(send).await;
    }
}

fn simulate(seeds: u64, longest: usize, params: Params, job: fn(usize, &Params, u64) -> Job) {
    let chosen = std::env::var("SEED").ok().map(|seed| seed.parse().unwrap());
    for pml in ["ob1", "cm"] {
        for seed in chosen.map_or(0..seeds, |seed| seed..seed + 1) {
            // A panic in the library knows no seed, so the last of these lines names it.
            println!("SEED={seed}, under {pml}");
            let mut random = fastrand::Rng::with_seed(seed);
            let ranks = random.usize(1..=5);
            let plan: Rc<[Planned]> = plan(&mut random, ranks, longest).into();
            let job = job(ranks, &params.clone().with("pml", pml), seed);
            assert_eq!(job.ranks()[0].pml().name(), pml);
            job.run(|rank, progress| program(rank, progress, plan.clone(), longest, seed));
        }
    }
}

fn over_real_btls(ranks: usize, params: &Params, _seed: u64) -> Job {
    Job::over(ranks, params, open_btls)
}

#[test]
fn under_delay_reordering_and_full_queues() {
    simulate(300, 3000, Params::default(), Job::unruly);
}

#[test]
fn with_hardly_any_credit() {
    let params = Params::default().with("pml_ob1_unexpected_limit", 2000);
    simulate(100, 3000, params.with("mtl_soft_unexpected_limit", 2000), Job::unruly);
}

#[test]
fn over_small_rings() {
    let params = Params::default().with("btl", "sm,self").with("btl_sm_ring_size", "16k");
    simulate(30, 200_000, params, over_real_btls);
}

#[test]
fn striped_over_two_sockets() {
    let params = Params::default().with("btl", "tcp,self").with("btl_tcp_links", 2);
    simulate(15, 2_000_000, params, over_real_btls);
}
