//! What a switch between threads costs, with the usual yield and with ours. Give it one core:
//! `taskset -c 0 cargo bench -p glass-btl --bench switch`.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use criterion::{Criterion, criterion_group, criterion_main};

/// Each iteration goes to the other thread and back.
fn switch(criterion: &mut Criterion) {
    assert_eq!(thread::available_parallelism().unwrap().get(), 1, "run it under `taskset -c 0`");
    let yields: [(_, fn()); 2] =
        [("sched_yield", thread::yield_now), ("yield_core", glass_os::yield_core)];
    for (name, give_way) in yields {
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    give_way();
                }
            });
            criterion.bench_function(name, |bencher| bencher.iter(give_way));
            is_over.store(true, Relaxed);
        });
    }
}

criterion_group!(benches, switch);
criterion_main!(benches);
