//! Six ranks in one thread add up vectors of growing size, and rank 0 says which algorithm ran.
//!
//! ```sh
//! cargo run -p glass-coll --example choose
//! GLASS_MCA_coll_tuned_allreduce_algorithm=ring cargo run -p glass-coll --example choose
//! ```

use std::error::Error;

use glass_btl::Event;
use glass_btl::mca::Params;
use glass_coll::{
    Call, Collectives, Communicator, Framework, Operands, Operator, Reduction, Style,
};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Primitive};

fn main() -> Result<(), Box<dyn Error>> {
    let job = Job::new(6, &Params::default().load()?);
    let mut worlds = Vec::new();
    for progress in job.ranks() {
        let framework = Framework::open(progress.runtime())?;
        worlds.push(Collectives::new(Communicator::world(&framework, progress)));
    }
    job.ranks()[0].runtime().events.listen(|event| {
        if let Event::Collective { operation, component, algorithm, rule } = event {
            println!("{operation} by {component}'s {algorithm}: {rule}");
        }
    });

    let sum = Reduction::predefined(Operator::Sum, Primitive::U8).ok_or("bytes can be added")?;
    for len in [8, 32 << 10, 256 << 10] {
        // One thread runs all the ranks, so none of them may block.
        let results = job.run(|rank, _| {
            let vector = Buffer::from_bytes(&vec![rank as u8; len]);
            let call =
                Call::Allreduce(Operands { send: None, recv: vector.clone(), op: sum.clone() });
            let plan = worlds[rank].plan(call, Style::Nonblocking);
            async move { plan?.start().await.map(|()| vector.to_vec()[len - 1]) }
        });
        let sums: Vec<u8> = results.into_iter().collect::<Result<_, _>>()?;
        println!("  {len} bytes; the last on each rank is {sums:?}");
    }
    Ok(())
}
