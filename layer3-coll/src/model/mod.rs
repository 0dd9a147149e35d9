//! What would this call do, and how long would it take? The engine of `glassmpi explain`.
//!
//! The real components choose and the real algorithms run, all ranks on one thread. Only what lies
//! beneath is pretence: the PML is a clock and a few [`Costs`], and the buffers are
//! [unbacked](glass_pml::Buffer::unbacked). So a run costs the same for a byte as for a terabyte.
//!
//! ```
//! use glass_coll::Operation;
//! use glass_coll::model::{Question, explain};
//!
//! let answer = explain(&Question::new(Operation::Bcast, 8, 1024))?;
//! assert_eq!(answer.choice.algorithm.name(), "binomial");
//! assert_eq!((answer.tally.rounds, answer.tally.messages), (3, 7));
//! # Ok::<(), glass_coll::model::Refusal>(())
//! ```

mod calls;
mod cluster;
mod network;
mod port;
mod question;
mod replay;
mod tally;
mod unmatched;
mod verdicts;

use glass_os::Instant;
use glass_runtime::mca::Params;

pub use self::calls::call;
use self::cluster::Cluster;
pub use self::question::{Costs, Link, Question, Refusal, with_forced};
pub use self::replay::{Action, replay};
pub use self::tally::{Cut, Hop, Round, Tally};
pub use self::verdicts::{Stance, Verdict};
use crate::{Algorithm, Choice, Operation, catalogue};

/// What the library would do, and what else it could have done.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Every component, highest priority first.
    pub verdicts: Vec<Verdict>,
    /// The component that gets the call.
    pub component: String,
    /// Its algorithm, and the rule that fired.
    pub choice: Choice,
    /// The collectives that the algorithm is made of, if it works through others, as on rank 0.
    pub steps: Vec<Step>,
    /// What the algorithm did.
    pub tally: Tally,
    /// The other algorithms of the operation's [`catalogue`]. `None` does not fit the call.
    pub rivals: Vec<(Algorithm, Option<Tally>)>,
}

/// A collective on some of the ranks, as part of a larger one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Its operation's name.
    pub operation: String,
    /// How many ranks take part.
    pub ranks: usize,
    /// Its algorithm's name.
    pub algorithm: String,
}

/// Runs the call as the library would, and then once with each other algorithm forced.
pub fn explain(question: &Question) -> Result<Answer, Refusal> {
    let Question { operation, ranks, patience, .. } = *question;
    let began = Instant::now();
    let params = question.settings()?;
    let cluster = Cluster::new(question, &params)?;
    let call = cluster.call(0);
    if let Some(unfit) = question.algorithm.filter(|forced| !forced.fits(&call, ranks)) {
        return Err(Refusal::Unfit { algorithm: unfit, ranks });
    }

    let sides = cluster.communicator(&params)?;
    cluster.warm_up(&sides)?;
    let (verdicts, component, choice) = verdicts::gather(question, &params, &sides[0], &call)?;
    let steps = cluster.listen_for_steps();
    let tally = cluster.run(&sides, &choice, began + patience * 7 / 8)?;
    let steps = steps.take().into_iter().skip(1).collect();
    drop(sides);

    let others = if ranks == 1 { &[] } else { catalogue(operation) };
    let others = Vec::from_iter(others.iter().filter(|&&other| other != choice.algorithm));
    let mut rivals = Vec::new();
    for (done, &&rival) in others.iter().enumerate() {
        let share = patience.saturating_sub(began.elapsed()) / (others.len() - done) as u32;
        let run = || {
            let sides = cluster.communicator(&forcing(&params, operation, rival))?;
            let (_, choice) = verdicts::taker(&sides[0], &call)?;
            cluster.run(&sides, &choice, Instant::now() + share)
        };
        rivals.push((rival, rival.fits(&call, ranks).then(run).transpose()?));
    }
    Ok(Answer { verdicts, component, choice, steps, tally, rivals })
}

/// `params`, changed so that `algorithm` runs even if they leave `tuned` out.
fn forcing(params: &Params, operation: Operation, algorithm: Algorithm) -> Params {
    let params = params.clone().with("coll", "tuned").with("coll_tuned_priority", 0);
    with_forced(params, operation, algorithm)
}
