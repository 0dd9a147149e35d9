//! Operations that a future drives: nonblocking collectives, file access and the like.

use std::cell::OnceCell;
use std::rc::Rc;

use glass_pml::Progress;

use super::{Activity, Operation};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::status::Completion;

/// Where a spawned future leaves its answer.
#[derive(Default)]
struct Task(OnceCell<Completion>);

impl Activity {
    /// Starts `future` now; every later wait or test drives it, even if its request is freed. It
    /// may return a `Result<()>`, a `Status` or a `Completion`.
    pub fn spawn(
        progress: &Progress,
        future: impl Future<Output: Into<Completion>> + 'static,
    ) -> Self {
        let task = Rc::new(Task::default());
        let activity = Activity::Other(task.clone());
        progress.spawn(async move {
            let completion = future.await.into();
            task.0.get_or_init(|| completion);
        });
        activity
    }
}

impl Operation for Task {
    fn is_complete(&self) -> bool {
        self.0.get().is_some()
    }

    fn completion(&self) -> Completion {
        self.0.get().expect("only a complete task is asked").clone()
    }

    fn cancel(&self) -> Result {
        let why = "request is not a send or a receive, so it cannot be cancelled; wait for it";
        Err(Error::new(MPI_ERR_REQUEST, why))
    }
}
