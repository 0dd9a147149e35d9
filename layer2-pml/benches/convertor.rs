//! How fast the convertor packs and unpacks, in the 32 KiB pieces that a transport asks for.

#![allow(unsafe_code, missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glass_pml::{Buffer, Datatype, Primitive};

const PIECE: usize = 32 << 10;
const DOUBLES: usize = 65536;

fn convertor(criterion: &mut Criterion) {
    let [double, int] = [Primitive::F64, Primitive::I32].map(Datatype::predefined);
    let mut rng = fastrand::Rng::with_seed(0);
    let scattered = (0..DOUBLES as isize / 2).map(|block| (2, 4 * block + rng.isize(0..2)));
    let particle = Datatype::structure([(1, 0, &int), (3, 8, &double)]).unwrap();
    for (name, datatype) in [
        ("contiguous", double.contiguous(DOUBLES)),
        ("vector", double.vector(DOUBLES, 1, 2)),
        ("indexed", double.indexed(scattered)),
        ("struct", particle.contiguous(DOUBLES / 4)),
    ] {
        let datatype = datatype.unwrap();
        let mut memory = vec![1u8; datatype.true_span(1).unwrap().end as usize];
        // SAFETY: `memory` covers the type, and outlives the buffer.
        let buffer = unsafe { Buffer::from_raw(memory.as_mut_ptr(), 1, &datatype) };
        let mut piece = vec![0; PIECE];
        let starts = || (0..buffer.len()).step_by(PIECE);
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(buffer.len() as u64));
        group.bench_function("pack", |bencher| {
            bencher.iter(|| starts().for_each(|start| buffer.pack(start, &mut piece)));
        });
        group.bench_function("unpack", |bencher| {
            bencher.iter(|| starts().for_each(|start| buffer.unpack(start, &piece)));
        });
    }
}

criterion_group!(benches, convertor);
criterion_main!(benches);
