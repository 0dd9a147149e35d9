//! What the BML's two choices cost.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use glass_bml::Bml;
use glass_btl::mca::Params;
use glass_btl::{Btl, InProcessBtl, Peer, Runtime, Seat};

fn choices(criterion: &mut Criterion) {
    for lanes in [1, 4] {
        let runtime =
            Runtime::new(Params::default(), Seat::job_of(1).remove(0).into_modex()).unwrap();
        let btls = (0..lanes).flat_map(|_| InProcessBtl::network(1, InProcessBtl::LIMITS));
        let mut bml =
            Bml::new(runtime.clone(), btls.map(|btl| Box::new(btl) as Box<dyn Btl>).collect());
        runtime.modex.publish().unwrap();
        criterion.bench_function(&format!("endpoint/{lanes}"), |bencher| {
            bencher.iter(|| bml.endpoint(black_box(Peer(0))).unwrap().eager_limit());
        });
        criterion.bench_function(&format!("stripe/{lanes}"), |bencher| {
            bencher.iter(|| bml.endpoint(Peer(0)).unwrap().next_stripe(black_box(0..1 << 20)));
        });
    }
}

criterion_group!(benches, choices);
criterion_main!(benches);
