//! What only `sm` has to get right.

use std::os::unix::fs::MetadataExt;

use glass_btl::mca::Params;
use glass_btl::*;
use pretty_assertions::assert_eq;

/// An address begins with the process and the descriptor of its mailbox.
fn kib_in_mailbox_of(btl: &SmBtl) -> u64 {
    let descriptor = i32::from_ne_bytes(btl.address()[4..8].try_into().unwrap());
    std::fs::metadata(format!("/proc/self/fd/{descriptor}")).unwrap().blocks() / 2
}

#[test]
fn a_ring_gets_its_arena_with_the_first_fragment_that_outgrows_a_slot() {
    let params = Params::default().with("btl_sm_ring_size", "2m");
    let runtime = |seat: Seat| Runtime::new(params.clone(), seat.into_modex()).unwrap();
    let runtimes = Vec::from_iter(Seat::job_of(2).into_iter().map(runtime));
    runtimes.iter().for_each(|runtime| runtime.modex.publish().unwrap());
    let [mut sender, mut receiver] = [0, 1].map(|rank| SmBtl::open(&runtimes[rank]).unwrap());
    assert!(sender.reach(Peer(1), &receiver.address()));

    for (len, has_arena) in
        [(0, false), (MAX_HEADER - 6, false), (MAX_HEADER - 5, true), (9000, true)]
    {
        // More than a lap of the slots, and more than there are shuttles.
        for lap in 0..300 {
            let (bytes, mut inbox) = (vec![lap as u8; len], Vec::new());
            let fragment = Fragment { tag: 1, header: b"header", payload: Payload::Bytes(&bytes) };
            assert_eq!(sender.send(Peer(1), fragment), Ok(Sent::Done));
            receiver.progress(&mut inbox).unwrap();
            assert_eq!(inbox, [Parcel::new(Peer(0), fragment)]);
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
