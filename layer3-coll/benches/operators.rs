//! How fast the predefined operators reduce 32 KiB in place.

#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glass_coll::{Operator, Reduction};
use glass_pml::{Buffer, Primitive};

fn operators(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("reduce");
    for (operator, primitive) in [
        (Operator::Sum, Primitive::F64),
        (Operator::Sum, Primitive::I32),
        (Operator::Max, Primitive::F32),
        (Operator::BitXor, Primitive::Byte),
        (Operator::MinLoc, Primitive::DoubleInt),
    ] {
        let reduction = Reduction::predefined(operator, primitive).unwrap();
        let bytes = vec![0; (32 << 10) / primitive.size() * primitive.size()];
        let (left, right) = (Buffer::from_bytes(&bytes), Buffer::from_bytes(&bytes));
        group.throughput(Throughput::Bytes(bytes.len() as u64));
        group.bench_function(format!("{operator:?}/{primitive:?}"), |bencher| {
            bencher.iter(|| reduction.apply(&left, &right));
        });
    }
}

criterion_group!(benches, operators);
criterion_main!(benches);
