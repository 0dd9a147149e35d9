//! The request of `MPI_Rget` and its like.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::request::{Activity, Operation};
use crate::objects::status::{Completion, Status};

/// An origin whose batches are obeyed some time after they leave.
pub trait Answers {
    /// Takes in the answers that have come. Are the first `batches` to `target` all answered?
    fn is_answered(&self, target: usize, batches: u64) -> bool;

    /// An error from `target` that the program has yet to hear.
    fn take_failure(&self, target: usize) -> Result;
}

/// It is complete when the first `batches` to `target` are answered.
pub fn pending(origin: &Rc<impl Answers + 'static>, target: usize, batches: u64) -> Activity {
    if origin.is_answered(target, batches) {
        return Activity::Done;
    }
    let (origin, outcome) = (origin.clone(), OnceCell::new());
    Activity::Other(Rc::new(PendingAccess { origin, target, batches, outcome }))
}

#[cold]
pub fn refusal(target: usize, class: c_int) -> Error {
    if class != MPI_ERR_RMA_RANGE {
        let why = format!("rank {target} could not read a message about win");
        return Error::new(MPI_ERR_INTERN, why);
    }
    let why = format!("an access named memory that rank {target} has not attached");
    Error::new(class, format!("{why}; check target_disp"))
}

struct PendingAccess {
    origin: Rc<dyn Answers>,
    target: usize,
    batches: u64,
    outcome: OnceCell<Result>,
}

impl Operation for PendingAccess {
    fn is_complete(&self) -> bool {
        self.origin.is_answered(self.target, self.batches)
    }

    fn completion(&self) -> Completion {
        let result = self.outcome.get_or_init(|| self.origin.take_failure(self.target)).clone();
        Completion { status: Status::EMPTY, result }
    }

    fn cancel(&self) -> Result {
        Err(Error::new(MPI_ERR_REQUEST, "a one-sided request cannot be cancelled; wait for it"))
    }
}
