//! One rule of `ob1` at a time.

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::mca::Params;
use glass_btl::{Event, Peer, open_btls};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode, Pattern, Pml, Request, Status};
use pretty_assertions::assert_eq;

const ANYTHING: Pattern = Pattern { context: 0, source: None, tag: None };

fn envelope(tag: i32) -> Envelope {
    Envelope { context: 0, source: 0, tag }
}

fn pattern_of(len: usize) -> Vec<u8> {
    (0..len).map(|at| (at % 251) as u8).collect()
}

fn ends(job: &Job) -> (&dyn Pml, &dyn Pml) {
    (job.ranks()[0].pml(), job.ranks()[1].pml())
}

fn send(job: &Job, tag: i32, len: usize, mode: Mode) -> Request {
    ends(job).0.isend(Peer(1), envelope(tag), &Buffer::from_bytes(&pattern_of(len)), mode)
}

fn finish(job: &Job, pml: &dyn Pml, request: Request) -> Status {
    job.step_until(|| pml.peek(request).is_some()).expect("the request completes");
    pml.test(request).unwrap()
}

fn settle(job: &Job) {
    while job.ranks().iter().filter(|rank| rank.step().unwrap()).count() > 0 {}
}

#[test]
fn only_a_small_standard_send_completes_without_a_receive() {
    let job = Job::new(2, &Params::default());
    let sends = [(1024, Mode::Standard), (1025, Mode::Standard), (0, Mode::Synchronous)]
        .map(|(len, mode)| send(&job, 0, len, mode));
    settle(&job);
    assert_eq!(sends.map(|send| ends(&job).0.peek(send).is_some()), [true, false, false]);
}

#[test]
fn a_message_of_many_rings_arrives_whole() {
    let job = Job::over(2, &Params::default().with("btl", "sm,self"), open_btls);
    let (len, (sender, receiver)) = ((8 << 20) + 4321, ends(&job));
    let memory = Buffer::from_bytes(&vec![255; len + 3]).slice(3..len + 3);
    let receive = receiver.irecv(ANYTHING, &memory);
    finish(&job, sender, send(&job, 0, len, Mode::Standard));
    finish(&job, receiver, receive);
    assert!(memory.to_vec() == pattern_of(len));
}

#[test]
fn a_truncated_message_fills_the_buffer_and_no_more() {
    for (len, room) in [(50, 20), (5000, 1234), (5000, 0)] {
        let job = Job::unruly(2, &Params::default(), 1);
        let (sender, receiver) = ends(&job);
        let memory = Buffer::from_bytes(&vec![255; room + 8]);
        let receive = receiver.irecv(ANYTHING, &memory.slice(0..room));
        finish(&job, sender, send(&job, 3, len, Mode::Standard));
        let status = finish(&job, receiver, receive);
        assert_eq!(
            (status.bytes_sent, status.bytes_received, status.is_truncated()),
            (len, room, true)
        );
        assert_eq!(memory.to_vec(), [pattern_of(room), vec![255; 8]].concat());
    }
}

#[test]
fn a_flood_is_held_to_the_limit_and_credit_comes_back() {
    let job = Job::new(2, &Params::default().with("pml_ob1_unexpected_limit", "64k"));
    let (sender, receiver) = ends(&job);
    let eager_bytes = Rc::new(Cell::new(0));
    let counter = eager_bytes.clone();
    job.ranks()[0].runtime().events.listen(move |event| {
        if let Event::Send { protocol: "eager", bytes, .. } = event {
            counter.set(counter.get() + bytes);
        }
    });
    for _ in 0..3 {
        let sends = Vec::from_iter((0..500).map(|tag| send(&job, tag, 1000, Mode::Standard)));
        settle(&job);
        assert!((12 << 10..=32 << 10).contains(&eager_bytes.take()));
        // The awaited message is behind all the others.
        for tag in (0..500).rev() {
            finish(&job, receiver, receiver.irecv(envelope(tag).into(), &Buffer::scratch(1000)));
            finish(&job, sender, sends[tag as usize]);
        }
        settle(&job);
    }
}

#[test]
fn a_cancel_succeeds_exactly_when_nothing_has_matched() {
    for seed in 0..50 {
        let job = Job::unruly(2, &Params::default(), seed);
        let (sender, receiver) = ends(&job);
        let receive = receiver.irecv(ANYTHING, &Buffer::scratch(500));
        receiver.cancel(receive);
        assert!(finish(&job, receiver, receive).cancelled);

        let withdrawn = send(&job, 1, 500, Mode::Standard);
        sender.cancel(withdrawn);
        assert!(finish(&job, sender, withdrawn).cancelled);
        assert_eq!(receiver.probe(ANYTHING), None);

        let receive = receiver.irecv(ANYTHING, &Buffer::scratch(500));
        let too_late = send(&job, 2, 500, Mode::Standard);
        sender.cancel(too_late);
        assert!(!finish(&job, sender, too_late).cancelled);
        assert_eq!(finish(&job, receiver, receive).tag, 2);
    }
}

#[test]
fn a_matched_probe_hides_its_message_from_receives() {
    let job = Job::new(2, &Params::default());
    let receiver = ends(&job).1;
    let _sends = [1, 2].map(|tag| send(&job, tag, 2000, Mode::Standard));
    settle(&job);
    let (message, status) = receiver.mprobe(ANYTHING).unwrap();
    assert_eq!((status.tag, status.bytes_received), (1, 2000));
    assert_eq!(finish(&job, receiver, receiver.irecv(ANYTHING, &Buffer::scratch(2000))).tag, 2);
    assert_eq!(finish(&job, receiver, receiver.imrecv(message, &Buffer::scratch(2000))).tag, 1);
}

#[test]
fn a_receiver_fetches_from_a_sender_that_is_computing() {
    // The sender streams for this many steps before it goes away.
    for steps in [0, 1, 3] {
        let job = Job::over(2, &Params::default(), open_btls);
        let (sender, receiver) = ends(&job);
        let (data, len) = (Buffer::scratch(1 << 20), 1 << 20);
        let request = send(&job, 0, len, Mode::Standard);
        let receive = receiver.irecv(ANYTHING, &data);
        receiver.progress().unwrap();
        (0..steps).for_each(|_| assert!(sender.progress().unwrap()));
        assert!(receiver.take_over());
        assert!(receiver.test(receive).is_some());
        assert!(data.to_vec() == pattern_of(len));
        finish(&job, sender, request);
        settle(&job);
        let [there, back] = [sender, receiver].map(|pml| pml.traffic().unwrap());
        assert_eq!((there.sent, there.received), (back.received, back.sent));
    }
}

#[test]
fn a_fetch_that_races_with_the_sender_never_keeps_reused_bytes() {
    let job = Job::over(2, &Params::default(), open_btls);
    let (sender, receiver) = ends(&job);
    let (source, target) = (Buffer::from_bytes(&pattern_of(100_000)), Buffer::scratch(100_000));
    let request = sender.isend(Peer(1), envelope(0), &source, Mode::Standard);
    let receive = receiver.irecv(ANYTHING, &target);
    receiver.progress().unwrap();
    job.ranks()[0].wait(request).unwrap();
    source.unpack(0, &[0; 100_000]);
    receiver.take_over();
    assert!(receiver.test(receive).is_some());
    assert!(target.to_vec() == pattern_of(100_000));
}

/// The longest that the unexpected queue gets, if it starts with 100 messages and the sender always
/// keeps its ring full.
fn longest_queue_in_a_flood(reads_lazily: bool) -> usize {
    let params =
        Params::default().with("btl", "sm,self").with("pml_ob1_lazy_reading", reads_lazily);
    let job = Job::over(2, &params, open_btls);
    let (sender, receiver) = (&job.ranks()[0], &job.ranks()[1]);
    let flood =
        |count| (0..count).for_each(|_| sender.pml().detach(send(&job, 0, 8, Mode::Standard)));
    flood(100);
    settle(&job);
    flood(1000);
    let receive = |_| {
        while sender.step().unwrap() {}
        receiver.wait(receiver.pml().irecv(ANYTHING, &Buffer::scratch(8))).unwrap();
        receiver.pml().backlog().unwrap().unexpected.len()
    };
    (0..200).map(receive).max().unwrap()
}

#[test]
fn receiving_from_the_unexpected_queue_does_not_draw_a_flood_into_it() {
    assert!(longest_queue_in_a_flood(true) < 100);
    assert!(longest_queue_in_a_flood(false) > 200);
}
