//! Operations that a future drives: nonblocking collectives, file access and the like.

use std::cell::OnceCell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use glass_pml::Progress;

use super::{Activity, Operation};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::base::lock::may_call_user;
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

    /// [`Activity::spawn`] for a future that may run one of the program's callbacks. A thread that
    /// [may not](may_call_user) leaves it for the program's next wait or test.
    pub fn spawn_with_callbacks(
        progress: &Rc<Progress>,
        future: impl Future<Output: Into<Completion>> + 'static,
    ) -> Self {
        let (its_progress, mut is_left) = (progress.clone(), false);
        Activity::spawn(progress, async move {
            let mut future = pin!(future);
            poll_fn(|context| {
                if is_left || !may_call_user() {
                    is_left =
                        pin!(its_progress.until_shared(may_call_user)).poll(context).is_pending();
                }
                if is_left { Poll::Pending } else { future.as_mut().poll(context) }
            })
            .await
        })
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
