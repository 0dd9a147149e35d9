//! Asking without waiting.

use glass_btl::Result;
use glass_os as os;

use super::Progress;

/// A program that only ever tests gets a [`Pml::take_over`] after this many idle tests.
const TESTS_BEFORE_TAKING_OVER: u32 = 256;

impl Progress {
    /// For `MPI_Test` and `MPI_Iprobe`: asks `ready`, takes one step if need be, and asks again if
    /// it moved. Programs call these in loops, so it yields an oversubscribed core when nothing moves.
    #[inline]
    pub fn test<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<Option<T>> {
        self.tick()?;
        if let Some(answer) = ready() {
            return Ok(Some(answer));
        }
        if self.step()? {
            self.idle_tests.set(0);
            return Ok(ready());
        }
        self.idle_tests.update(|tests| (tests + 1) % TESTS_BEFORE_TAKING_OVER);
        if self.idle_tests.get() == 0 {
            self.take_over();
        } else if !self.backoff.is_oversubscribed {
            return Ok(None);
        }
        self.unlocked(os::yield_core);
        Ok(ready())
    }
}
