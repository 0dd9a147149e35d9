use std::cell::Cell;

use glass_btl::Peer;
use glass_runtime::mca::Params;
use pretty_assertions::assert_eq;

use super::*;
use crate::testing::Job;
use crate::{Buffer, Mode};

thread_local! {
pub(super) static STEPS: Cell<usize> = const { Cell::new(0) };
}

fn envelope(random: &mut fastrand::Rng) -> Envelope {
    Envelope { context: random.u64(..2), source: random.u32(..4), tag: random.i32(0..6) }
}

fn pattern(random: &mut fastrand::Rng) -> Pattern {
    let envelope = envelope(random);
    envelope.wildcards().nth(random.usize(..8)).unwrap_or(envelope.into())
}

/// Grows and shrinks a queue beside a list that is scanned from the front.
fn agrees_with_a_scan<K: Key>(
    key: fn(&mut fastrand::Rng) -> K,
    other: fn(&mut fastrand::Rng) -> K::Other,
) {
    let mut random = fastrand::Rng::with_seed(3);
    let (mut queue, mut list) = (MatchQueue::new(), Vec::new());
    for step in 0..20_000 {
        let pushes_in_ten = if step / 500 % 2 == 0 { 6 } else { 1 };
        if random.u8(..10) < pushes_in_ten {
            list.push((key(&mut random), step));
            queue.push(list[list.len() - 1].0, step);
        } else if random.u8(..4) == 0 && !list.is_empty() {
            let (_, victim) = list.remove(random.usize(..list.len()));
            let withdrawn = match random.bool() {
                true => queue.withdraw(|&value| value == victim),
                false => queue.withdraw_by_id(victim, |&value| value),
            };
            assert_eq!(withdrawn.unwrap().1, victim);
            assert!(queue.withdraw_by_id(victim, |&value| value).is_none());
        } else {
            let wanted = other(&mut random);
            let position = list.iter().position(|(key, _)| key.matches(&wanted));
            let expected = position.map(|position| list.remove(position).1);
            assert_eq!(queue.peek(&wanted).map(|entry| entry.1), expected);
            assert_eq!(queue.take(&wanted).map(|entry| entry.1), expected);
        }
        assert_eq!(queue.is_empty(), list.is_empty());
        if step % 50 == 0 {
            assert!(queue.iter().eq(&list), "at step {step}");
        }
    }
}

#[test]
fn a_message_gets_the_oldest_receive_that_accepts_it() {
    agrees_with_a_scan(pattern, envelope);
}

#[test]
fn a_receive_gets_the_oldest_message_that_it_accepts() {
    agrees_with_a_scan(envelope, pattern);
}

/// Starts many receives or synchronous sends, and cancels them all.
fn steps_per_cancel(pml: &str, is_send: bool, tags: i32, order: &str) -> usize {
    const COUNT: usize = 1000;
    let job = Job::new(2, &Params::default().with("pml", pml));
    let pml = job.ranks()[0].pml();
    let start = |number: usize| {
        let envelope = Envelope { context: 0, source: 0, tag: number as i32 % tags };
        match is_send {
            true => pml.isend(Peer(1), envelope, &Buffer::empty(), Mode::Synchronous),
            false => pml.irecv(envelope.into(), &Buffer::empty()),
        }
    };
    let mut requests = Vec::from_iter((0..COUNT).map(start));
    match order {
        "youngest first" => requests.reverse(),
        "at random" => fastrand::Rng::with_seed(1).shuffle(&mut requests),
        _ => {}
    }
    STEPS.set(0);
    requests.iter().for_each(|&request| pml.cancel(request));
    for request in requests {
        job.step_until(|| pml.peek(request).is_some()).expect("a cancelled request completes");
        assert!(pml.test(request).unwrap().cancelled);
    }
    STEPS.get().div_ceil(COUNT)
}

#[test]
fn a_cancel_visits_a_few_entries_however_many_there_are() {
    for (pml, is_send) in [("ob1", false), ("ob1", true), ("cm", false), ("cm", true)] {
        for order in ["oldest first", "youngest first", "at random"] {
            for tags in [1, i32::MAX] {
                let steps = steps_per_cancel(pml, is_send, tags, order);
                assert!((1..8).contains(&steps), "{pml}, {is_send}, {order}, {tags}: {steps}");
            }
        }
    }
}
