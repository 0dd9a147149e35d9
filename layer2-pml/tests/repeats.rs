//! One buffer, sent again and again. Who wins a trial depends on the clock, but not that there is one.

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::mca::Params;
use glass_btl::{Event, Peer, open_btls};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode};
use pretty_assertions::assert_eq;

const LEN: usize = 200_000;
const ENVELOPE: Envelope = Envelope { context: 0, source: 0, tag: 0 };

/// Sends new bytes from one buffer in each round, `together` times, and says in which rounds any was fetched.
fn rounds_with_a_fetch(params: &Params, together: usize, room: usize, is_early: bool) -> Vec<u8> {
    let job = Job::over(2, params, open_btls);
    let (sender, receiver) = (job.ranks()[0].pml(), job.ranks()[1].pml());
    let was_fetched = Rc::new(Cell::new(false));
    let flag = was_fetched.clone();
    job.ranks()[1].runtime().events.listen(move |event| {
        flag.set(flag.get() | matches!(event, Event::Arrived { fetched: true, .. }));
    });
    let source = Buffer::scratch(LEN);
    let targets = Vec::from_iter((0..together).map(|_| Buffer::scratch(room)));
    let rounds = (0..30).filter(|&round| {
        source.unpack(0, &vec![round; LEN]);
        let send = |_| sender.isend(Peer(1), ENVELOPE, &source, Mode::Standard);
        let sends = Vec::from_iter(targets.iter().map(send));
        while !is_early && job.ranks()[1].step().unwrap() {}
        let receives = Vec::from_iter(targets.iter().map(|it| receiver.irecv(ENVELOPE.into(), it)));
        for (pml, requests) in [(sender, sends), (receiver, receives)] {
            for request in requests {
                job.step_until(|| pml.test(request).is_some()).expect("it completes");
            }
        }
        assert!(targets.iter().all(|it| it.to_vec() == vec![round; room]), "round {round}");
        was_fetched.take()
    });
    rounds.collect()
}

#[test]
fn it_is_fetched_after_twenty_whether_or_not_its_receive_was_waiting() {
    for is_early in [true, false] {
        let rounds = rounds_with_a_fetch(&Params::default(), 1, LEN, is_early);
        assert_eq!(rounds[0], 20);
    }
}

#[test]
fn several_may_be_on_their_way_at_once() {
    for is_early in [true, false] {
        assert_eq!(rounds_with_a_fetch(&Params::default(), 8, LEN, is_early)[0], 3);
    }
}

#[test]
fn it_is_streamed_after_all_if_it_cannot_be_fetched_or_does_not_fit() {
    for (name, value) in [("btl_sm_single_copy", "false"), ("btl", "tcp,self")] {
        assert_eq!(rounds_with_a_fetch(&Params::default().with(name, value), 1, LEN, true), []);
    }
    assert_eq!(rounds_with_a_fetch(&Params::default(), 1, LEN - 1, true), []);
}
