//! The call on real buffers, through layers 3, 2 and 1 and the in-process BTL.

use std::cell::RefCell;
use std::rc::Rc;

use glass_btl::mca::Params;
use glass_coll::model::{self, Question};
use glass_coll::{Algorithm, Call, Collectives, Communicator, Failure, Framework};
use glass_coll::{Operator, Reduction};
use glass_pml::Buffer;
use glass_pml::testing::Job;

use crate::story::{self, Heard};

/// Runs the call, with the library's own algorithm unless one is `forced`, and returns its events.
pub fn run(question: &Question, forced: Option<Algorithm>) -> Result<Vec<Heard>, Failure> {
    let mut params = Params::default();
    if let Some(algorithm) = forced {
        params = model::with_forced(params, question.operation, algorithm);
    }
    let job = Job::new(question.ranks, &params);
    let mut worlds = Vec::new();
    for progress in job.ranks() {
        let framework = Framework::open(progress.runtime())?;
        worlds.push(Collectives::new(Communicator::world(&framework, progress)));
    }
    let heard = story::listen(&job);
    let outcomes = Rc::new(RefCell::new(Vec::new()));
    for (rank, (progress, world)) in job.ranks().iter().zip(worlds).enumerate() {
        let (call, outcomes) = (call(question, rank), outcomes.clone());
        progress.spawn(async move {
            let outcome = world.run_async(&call).await;
            outcomes.borrow_mut().push(outcome);
        });
    }
    // The ranks take strict turns. `Job::run` shuffles them, and not alike on a 32-bit machine.
    while job.ranks().iter().try_fold(false, |moved, rank| rank.step().map(|it| it | moved))? {}
    assert_eq!(outcomes.borrow().len(), question.ranks, "the collective has deadlocked");
    outcomes.take().into_iter().collect::<Result<(), _>>()?;
    Ok(heard.take())
}

fn call(&Question { operation, ranks, bytes, .. }: &Question, rank: usize) -> Call {
    let sum =
        |element| Reduction::predefined(Operator::Sum, element).expect("numbers can be added");
    model::call(operation, (rank, ranks), bytes, |len| Buffer::from_bytes(&vec![0; len]), sum)
}
