//! What matching costs, with both ranks on one core.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glass_btl::mca::Params;
use glass_btl::{Peer, open_btls};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Mode};

/// Receives are posted in one order and matched in the other.
fn reversed_queue(criterion: &mut Criterion) {
    let job = Job::over(2, &Params::default().with("btl", "sm"), open_btls);
    let [sender, receiver] = job.ranks() else { unreachable!() };
    let (data, envelope) =
        (Buffer::from_bytes(&[1; 8]), |tag| Envelope { context: 0, source: 0, tag });
    let mut group = criterion.benchmark_group("queue depth");
    for depth in [1, 64, 4096] {
        group.throughput(Throughput::Elements(depth as u64)).bench_function(
            depth.to_string(),
            |bencher| {
                bencher.iter(|| {
                    let receives = Vec::from_iter(
                        (0..depth).map(|tag| receiver.pml().irecv(envelope(tag).into(), &data)),
                    );
                    for (tag, receive) in receives.into_iter().enumerate().rev() {
                        sender
                            .wait(sender.pml().isend(
                                Peer(1),
                                envelope(tag as i32),
                                &data,
                                Mode::Standard,
                            ))
                            .unwrap();
                        receiver.wait(receive).unwrap();
                    }
                });
            },
        );
    }
}

criterion_group!(benches, reversed_queue);
criterion_main!(benches);
