//! Eight ranks take turns on one thread, so these times are an algorithm's total work on all ranks,
//! not its latency on a real machine.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::rc::Rc;

use criterion::{Criterion, criterion_group, criterion_main};
use glass_btl::mca::Params;
use glass_coll::{Call, Collectives, Communicator, Framework, Operands, Operator, Reduction};
use glass_coll::{Root, Style, catalogue};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Primitive, Progress};

const RANKS: usize = 8;
const BYTES: usize = 256 << 10;

fn world(progress: &Rc<Progress>) -> Rc<Collectives> {
    let framework = Framework::open(progress.runtime()).unwrap();
    Collectives::new(Communicator::world(&framework, progress))
}

/// With one rank no message is sent, so this is what the layer itself adds to a blocking call.
fn dispatch(criterion: &mut Criterion) {
    let job = Job::new(1, &Params::default().with("coll", "tuned"));
    let world = world(&job.ranks()[0]);
    criterion.bench_function("dispatch", |bencher| bencher.iter(|| world.run(&Call::Barrier)));
}

fn algorithms(criterion: &mut Criterion) {
    let zeros = || Buffer::from_bytes(&vec![0; BYTES]);
    let sum = Reduction::predefined(Operator::Sum, Primitive::F64).unwrap();
    let calls: [&dyn Fn() -> Call; 3] =
        [&|| Call::Barrier, &|| Call::Bcast { data: zeros(), root: Root::Rank(0) }, &|| {
            Call::Allreduce(Operands { send: Some(zeros()), recv: zeros(), op: sum.clone() })
        }];
    for call in calls {
        let operation = call().operation();
        for algorithm in catalogue(operation).iter().filter(|known| known.fits(&call(), RANKS)) {
            let forcing = format!("coll_tuned_{operation}_algorithm");
            let job = Job::new(
                RANKS,
                &Params::default().with("coll", "libnbc").with(&forcing, algorithm),
            );
            let plan = |progress| world(progress).plan(call(), Style::Persistent).unwrap();
            let plans = Vec::from_iter(job.ranks().iter().map(plan));
            criterion.bench_function(&format!("{operation}/{algorithm}"), |bencher| {
                bencher.iter(|| job.run(|rank, _| plans[rank].clone().start()));
            });
        }
    }
}

criterion_group!(benches, dispatch, algorithms);
criterion_main!(benches);
