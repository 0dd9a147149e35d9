//! `MPI_THREAD_MULTIPLE`: one lock round the whole rank.
//!
//! Everything in a rank is written for one thread. Several threads take turns at being that thread:
//! each holds the lock from entering MPI to leaving it, except while it waits.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use glass_btl::{Error, Result, Sleep};
use glass_os::Doorbell;
use parking_lot::lock_api::RawMutex as _;
use parking_lot::{Mutex, RawMutex};

use super::Progress;

/// The lock that makes a rank safe to share between threads.
pub struct RankLock {
    turn: RawMutex,
    /// A bell for each thread that sleeps in the kernel.
    sleepers: Mutex<Vec<Arc<Doorbell>>>,
}

/// One thread's turn. When it ends, sleeping threads look again at what it may have changed.
pub struct RankGuard<'a>(&'a RankLock, PhantomData<*const ()>);

impl RankLock {
    /// A lock that nobody holds.
    #[allow(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> RankLock {
        RankLock { turn: RawMutex::INIT, sleepers: Mutex::new(Vec::new()) }
    }

    /// Waits for this thread's turn.
    pub fn enter(&self) -> RankGuard<'_> {
        self.turn.lock();
        RankGuard(self, PhantomData)
    }

    /// Lets other threads in, and this one in again, while `outside` runs.
    ///
    /// # Safety
    /// This thread holds the lock and no borrow of the rank's cells, and `outside` touches the rank
    /// only after an [`enter`](RankLock::enter) of its own.
    pub unsafe fn released<T>(&self, outside: impl FnOnce() -> T) -> T {
        struct Retake<'a>(&'a RawMutex);
        impl Drop for Retake<'_> {
            fn drop(&mut self) {
                self.0.lock();
            }
        }
        // SAFETY: the caller holds the lock, and has it again before we return or unwind.
        unsafe { self.turn.unlock() };
        let _retake = Retake(&self.turn);
        outside()
    }

    pub(super) fn sleep(&self, mut sleep: Sleep) -> Result<()> {
        let bell = Arc::new(Doorbell::new().map_err(Error::system("make a pipe to sleep on"))?);
        sleep.until_readable(bell.as_raw_fd());
        self.sleepers.lock().push(bell.clone());
        // SAFETY: only `Progress` calls this, under the promise made to `share_between_threads`.
        unsafe { self.released(|| sleep.until_woken()) };
        self.sleepers.lock().retain(|other| !Arc::ptr_eq(other, &bell));
        Ok(())
    }

    #[cold]
    fn wake_sleepers(&self) {
        self.sleepers.lock().drain(..).for_each(|bell| bell.ring());
    }
}

impl Drop for RankGuard<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.wake_sleepers();
        // SAFETY: a guard is made only by locking, and cannot leave its thread.
        unsafe { self.0.turn.unlock() };
    }
}

impl Progress {
    /// From now on, waiting releases `lock`.
    ///
    /// # Safety
    /// Every later use of this rank, by any thread, is made while holding `lock`.
    #[doc(hidden)]
    pub unsafe fn share_between_threads(&self, lock: &'static RankLock) {
        self.lock.set(Some(lock));
    }

    #[inline]
    pub(super) fn unlocked(&self, pause: fn()) {
        match self.lock.get() {
            None => pause(),
            // SAFETY: the lock is held, as promised above, and a pause does not touch the rank.
            Some(lock) => unsafe { lock.released(pause) },
        }
    }

    #[inline]
    pub(super) fn wake_other_threads(&self) {
        if let Some(lock) = self.lock.get() {
            lock.wake_sleepers();
        }
    }
}
