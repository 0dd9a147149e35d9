//! What only `sm` has to get right.

use std::os::unix::fs::MetadataExt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use glass_btl::mca::Params;
use glass_btl::*;
use pretty_assertions::assert_eq;

/// An address begins with the process and the descriptor of its mailbox.
fn kib_in_mailbox_of(btl: &SmBtl) -> u64 {
    let descriptor = i32::from_ne_bytes(btl.address()[4..8].try_into().unwrap());
    std::fs::metadata(format!("/proc/self/fd/{descriptor}")).unwrap().blocks() / 2
}

fn runtimes(ranks: usize, params: &Params) -> Vec<Rc<Runtime>> {
    let runtime = |seat: Seat| Runtime::new(params.clone(), seat.into_modex()).unwrap();
    let runtimes = Vec::from_iter(Seat::job_of(ranks).into_iter().map(runtime));
    runtimes.iter().for_each(|runtime| runtime.modex.publish().unwrap());
    runtimes
}

/// Rank 0, and the other ranks, which have reached it.
fn fan_in(ranks: usize, params: &Params) -> (SmBtl, Vec<SmBtl>) {
    let open = |runtime| SmBtl::open(runtime).unwrap();
    let mut senders = Vec::from_iter(runtimes(ranks, params).iter().map(open));
    let receiver = senders.remove(0);
    senders.iter_mut().for_each(|sender| assert!(sender.reach(Peer(0), &receiver.address())));
    (receiver, senders)
}

fn fragment<'a>(header: &'a [u8], payload: &'a [u8]) -> Fragment<'a> {
    Fragment { tag: 1, header, payload: Payload::Bytes(payload) }
}

#[test]
fn the_shared_ring_conforms() {
    let open = |ranks: &[Rc<Runtime>]| {
        let params = Params::default().with("btl_sm_max_rings", "0");
        let open = |runtime| Ok(Box::new(SmBtl::open(runtime)?) as _);
        runtimes(ranks.len(), &params).iter().map(open).collect()
    };
    conformance::check(&open).unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn a_mailbox_follows_the_traffic_up_to_its_cap() {
    let (mut receiver, mut senders) = fan_in(300, &Params::default());
    let mut kib_after = |rounds, len| {
        for sender in &mut senders {
            for _ in 0..rounds {
                assert_eq!(sender.send(Peer(0), fragment(&[], &vec![0; len])), Ok(Sent::Done));
                assert_eq!(receiver.progress(&mut Vec::new()), Ok(true));
            }
        }
        kib_in_mailbox_of(&receiver)
    };
    let [few, many] = [kib_after(1, 100), kib_after(20, 4096)];
    assert!(few <= 128 && (2 * few..=1024).contains(&many), "{few} KiB, and then {many}");
}

/// `get` relies on it.
#[test]
fn each_senders_order_holds_while_it_moves_to_a_ring_of_its_own() {
    struct Hasty(Vec<u32>);
    impl Inbox for Hasty {
        fn deliver(&mut self, from: Peer, _: u8, header: &[u8], payload: &[u8]) {
            let next = &mut self.0[from.index() - 1];
            assert_eq!(header, next.to_ne_bytes(), "from {from}");
            assert!(payload.iter().all(|&byte| byte == *next as u8));
            *next += 1;
        }

        fn is_satisfied(&self) -> bool {
            true
        }
    }
    let params = Params::default().with("btl_sm_max_rings", "3").with("btl_sm_ring_size", "4k");
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut receiver, mut senders) = fan_in(7, &params);
        let (mut sent, mut inbox) = (vec![0u32; 6], Hasty(vec![0; 6]));
        for _ in 0..2000 {
            let rank = random.usize(..8);
            let Some(sender) = senders.get_mut(rank) else {
                receiver.progress(&mut inbox).unwrap();
                continue;
            };
            let payload = vec![sent[rank] as u8; random.usize(..=1024) >> random.u32(..8)];
            let outcome = sender.send(Peer(0), fragment(&sent[rank].to_ne_bytes(), &payload));
            sent[rank] += u32::from(outcome.unwrap() == Sent::Done);
        }
        while receiver.progress(&mut inbox).unwrap() {}
        assert_eq!(inbox.0, sent, "seed {seed}");
    }
}

#[test]
fn a_stopped_writer_holds_up_no_fragment_and_a_dead_one_no_writer() {
    let (mut receiver, mut senders) = fan_in(3, &Params::default().with("btl_sm_max_rings", "0"));
    let (whole, mut inbox) = (fragment(&[], &[7; 100]), Vec::new());
    assert_eq!(senders[0].send(Peer(0), whole), Ok(Sent::Done));
    let stop = |_: &mut [u8]| resume_unwind(Box::new("in the middle of its copy"));
    let broken = Fragment { payload: Payload::Scattered(100, &stop), ..whole };
    assert!(catch_unwind(AssertUnwindSafe(|| senders[1].send(Peer(0), broken))).is_err());

    assert_eq!(receiver.progress(&mut inbox), Ok(true));
    assert_eq!(senders[0].send(Peer(0), whole), Ok(Sent::Full));
    let mut sleep = Sleep::default();
    senders[0].arm(&mut sleep).unwrap();
    assert!(sleep.is_limited(), "nobody rings when a lock is given up");

    senders.pop();
    assert_eq!(senders[0].send(Peer(0), whole), Ok(Sent::Done));
    while receiver.progress(&mut inbox).unwrap() {}
    assert_eq!(inbox, [Parcel::new(Peer(1), whole), Parcel::new(Peer(1), whole)]);
}

#[test]
fn a_peer_of_another_job_that_vanishes_is_read_to_the_end_and_then_let_go() {
    let (mut parent, _) = fan_in(1, &Params::default());
    let (whole, mut inbox) = (fragment(&[], &[7; 1000]), Vec::new());
    for _ in 0..20 {
        let mut child = SmBtl::open(&runtimes(2, &Params::default())[0]).unwrap();
        // It takes the parent for its rank 1, and so gives no notice when it ends.
        assert!(child.reach(Peer(1), &parent.address()));
        assert_eq!(child.send(Peer(1), whole), Ok(Sent::Done));
        drop(child);
        while parent.progress(&mut inbox).unwrap() {}
    }
    assert_eq!(inbox, Vec::from_iter((1..=20).map(|peer| Parcel::new(Peer(peer), whole))));
    assert!(kib_in_mailbox_of(&parent) < 2048, "{} KiB", kib_in_mailbox_of(&parent));
    assert_eq!((parent.send(Peer(1), whole), parent.wake(Peer(1))), (Ok(Sent::Done), Ok(())));
}

#[test]
fn every_writer_that_sleeps_at_a_full_ring_is_woken() {
    let (mut receiver, mut senders) = fan_in(40, &Params::default().with("btl_sm_max_rings", "1"));
    let fill = |sender: &mut SmBtl| {
        while sender.send(Peer(0), fragment(&[], &[0; 1000])).unwrap() == Sent::Done {}
        let mut sleep = Sleep::default();
        sender.arm(&mut sleep).unwrap();
        assert!(!sleep.is_limited());
        sleep
    };
    let sleeps = Vec::from_iter(senders.iter_mut().map(fill));
    while receiver.progress(&mut Vec::new()).unwrap() {}
    for mut sleep in sleeps {
        sleep.cancel();
        assert!(sleep.until_woken());
    }
}

#[test]
fn a_ring_gets_its_arena_with_the_first_fragment_that_outgrows_a_slot() {
    let (mut receiver, mut senders) = fan_in(2, &Params::default().with("btl_sm_ring_size", "2m"));
    for (len, has_arena) in
        [(0, false), (MAX_HEADER - 6, false), (MAX_HEADER - 5, true), (9000, true)]
    {
        // More than a lap of the slots, and more than there are bounce buffers.
        for lap in 0..300 {
            let (bytes, mut inbox) = (vec![lap as u8; len], Vec::new());
            let fragment = fragment(b"header", &bytes);
            assert_eq!(senders[0].send(Peer(0), fragment), Ok(Sent::Done));
            receiver.progress(&mut inbox).unwrap();
            assert_eq!(inbox, [Parcel::new(Peer(1), fragment)]);
        }
        assert_eq!(kib_in_mailbox_of(&receiver) >= 2048, has_arena, "{len} bytes");
    }
}

#[test]
fn a_crowd_has_its_own_eager_limit_unless_the_usual_one_is_set() {
    let crowd = std::thread::available_parallelism().unwrap().get() + 1;
    let limit = |ranks, settings: &[(&str, &str)]| {
        let roomy = Params::default().with("btl_sm_ring_size", "1m");
        let params = settings.iter().fold(roomy, |params, (name, value)| params.with(name, value));
        let runtime = Runtime::new(params, Seat::job_of(ranks).remove(0).into_modex()).unwrap();
        SmBtl::open(&runtime).unwrap().limits().eager_limit >> 10
    };
    assert_eq!([limit(1, &[]), limit(crowd, &[])], [32, 128]);
    let crowded = ("btl_sm_crowded_eager_limit", "50k");
    assert_eq!([limit(1, &[crowded]), limit(crowd, &[crowded])], [32, 50]);
    assert_eq!(limit(crowd, &[crowded, ("btl_sm_eager_limit", "32k")]), 32);
}
