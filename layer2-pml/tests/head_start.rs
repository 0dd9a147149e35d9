//! The first piece of a rendezvous, sent before the answer has come.

use glass_btl::mca::Params;
use glass_btl::{InProcessBtl, Peer, Unruly};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode, Request};
use pretty_assertions::assert_eq;

const LEN: usize = 100;
const ENVELOPE: Envelope = Envelope { context: 0, source: 0, tag: 0 };

fn pair(seed: Option<u64>) -> Job {
    let mut limits = InProcessBtl::LIMITS;
    (limits.eager_limit, limits.max_send_size, limits.shared_memory) = (8, 40, true);
    let mut network = InProcessBtl::network(2, limits).into_iter();
    Job::over(2, &Params::default(), |_| {
        let btl = network.next().unwrap();
        Ok(vec![match seed {
            Some(seed) => Box::new(Unruly::new(btl, seed)),
            None => Box::new(btl),
        }])
    })
}

fn send(job: &Job, byte: u8) -> Request {
    job.ranks()[0].pml().isend(Peer(1), ENVELOPE, &Buffer::from_bytes(&[byte; LEN]), Mode::Standard)
}

fn receive(job: &Job, room: usize) -> (Request, Buffer) {
    let into = Buffer::from_bytes(&vec![0; room]);
    (job.ranks()[1].pml().irecv(ENVELOPE.into(), &into), into)
}

fn finish(job: &Job, send: Request, (receive, into): (Request, Buffer), byte: u8) {
    for (rank, request) in job.ranks().iter().zip([send, receive]) {
        job.step_until(|| rank.pml().test(request).is_some()).expect("it completes");
    }
    assert_eq!(into.to_vec(), vec![byte; into.len()]);
}

#[test]
fn it_is_sent_only_while_receives_are_waiting_and_is_sent_again_if_dropped() {
    let job = pair(None);
    let sent = || job.ranks()[0].pml().traffic().unwrap().sent;
    let fragments = [true, true, false, false, true, true].map(|is_awaited| {
        let (before, early) = (sent(), is_awaited.then(|| receive(&job, LEN)));
        let request = send(&job, 7);
        let at_once = sent() - before;
        while job.ranks()[1].step().unwrap() {}
        finish(&job, request, early.unwrap_or_else(|| receive(&job, LEN)), 7);
        (at_once, sent() - before)
    });
    // An offer and three pieces, and once a piece in vain.
    assert_eq!(fragments, [(1, 4), (2, 4), (2, 5), (1, 4), (1, 4), (2, 4)]);
}

#[test]
fn messages_arrive_whole_however_offers_and_pieces_overtake_each_other() {
    for seed in 0..200 {
        let (job, mut random) = (pair(Some(seed)), fastrand::Rng::with_seed(seed));
        for _ in 0..10 {
            let bytes = 1..random.u8(2..6);
            let room = |_| if random.u8(..6) == 0 { random.usize(..LEN) } else { LEN };
            let receives = Vec::from_iter(bytes.clone().map(room).map(|room| receive(&job, room)));
            let sends = Vec::from_iter(bytes.clone().map(|byte| send(&job, byte)));
            for ((send, receive), byte) in sends.into_iter().zip(receives).zip(bytes) {
                finish(&job, send, receive, byte);
            }
        }
    }
}
