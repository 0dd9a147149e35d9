//! What one fragment costs each BTL, with both ends on one core.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use glass_btl::mca::Params;
use glass_btl::{Fragment, Inbox, Payload, Peer, Runtime, Seat, Sent, open_btls};

struct Count(usize);

impl Inbox for Count {
    fn deliver(&mut self, _: Peer, _: u8, _: &[u8], payload: &[u8]) {
        black_box(payload);
        self.0 += 1;
    }
}

fn fragment(criterion: &mut Criterion) {
    let mut ranks = Seat::job_of(2).into_iter().map(|seat| {
        let runtime = Runtime::new(Params::default(), seat.into_modex()).unwrap();
        runtime.modex.publish().unwrap();
        open_btls(&runtime).unwrap()
    });
    for (mut sender, mut receiver) in ranks.next().unwrap().into_iter().zip(ranks.next().unwrap()) {
        if !sender.reach(Peer(1), &receiver.address()) {
            continue;
        }
        for len in [8, 16 << 10] {
            let bytes = vec![1; len];
            let fragment = Fragment { tag: 1, header: &[0; 20], payload: Payload::Bytes(&bytes) };
            criterion.bench_function(&format!("{}/{len}", sender.limits().name), |bencher| {
                bencher.iter(|| {
                    assert_ne!(sender.send(Peer(1), fragment).unwrap(), Sent::Full);
                    let mut arrived = Count(0);
                    while !receiver.progress(&mut arrived).unwrap() || arrived.0 == 0 {
                        sender.progress(&mut Count(0)).unwrap();
                    }
                });
            });
        }
    }
}

criterion_group!(benches, fragment);
criterion_main!(benches);
