//! Asking without waiting.

use std::cell::{Cell, RefCell};

use glass_btl::Result;
use glass_os as os;

use super::Progress;

/// A program that only ever tests gets a [`Pml::take_over`] after this many idle tests.
const TESTS_BEFORE_TAKING_OVER: u32 = 256;
/// The hook of [`Progress::watch_polls`] hears of one idle test in so many.
pub const TESTS_PER_HOOK: u32 = 16;

/// The tests that have found nothing since anything last moved.
#[derive(Default)]
pub(super) struct Polls {
    idle: Cell<u32>,
    hooks: RefCell<Vec<Box<dyn Fn()>>>,
}

impl Progress {
    /// Calls `hook` now and then while tests find nothing.
    pub fn watch_polls(&self, hook: impl Fn() + 'static) {
        self.polls.hooks.borrow_mut().push(Box::new(hook));
    }

    /// For `MPI_Test` and `MPI_Iprobe`: asks `ready`, takes one step if need be, and asks again if
    /// it moved. Programs call these in loops, so it yields an oversubscribed core when nothing moves.
    #[inline]
    pub fn test<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<Option<T>> {
        self.tick()?;
        if let Some(answer) = ready() {
            return Ok(Some(answer));
        }
        if self.step()? {
            self.polls.idle.set(0);
            return Ok(ready());
        }
        self.polls.idle.update(|tests| (tests + 1) % TESTS_BEFORE_TAKING_OVER);
        if self.polls.idle.get().is_multiple_of(TESTS_PER_HOOK) {
            self.polls.hooks.borrow().iter().for_each(|hook| hook());
        }
        if self.polls.idle.get() == 0 {
            self.take_over();
        } else if !self.backoff.is_oversubscribed {
            return Ok(None);
        }
        self.unlocked(os::yield_core);
        Ok(ready())
    }
}
