//! `MPI_THREAD_MULTIPLE`: one lock round the whole rank.
//!
//! Everything in a rank is written for one thread. Several threads take turns at being that thread:
//! each holds the lock from entering MPI to leaving it, except while it waits.
#![allow(unsafe_code)]

use std::hint;
use std::marker::PhantomData;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glass_os as os;

use super::Progress;
use super::sleepers::{Sleepers, Threads};
use super::thread::Standby;

/// Most turns are shorter than a sleep on the mutex would be, so a thread first tries this often.
const TRIES_BEFORE_SLEEPING: u32 = 40;

/// The lock that makes a rank safe to share between threads.
pub struct RankLock {
    mutex: os::Mutex,
    /// How many threads are waiting for the mutex.
    contenders: AtomicUsize,
    /// The thread that is [asking for the sleepers](RankLock::wake_finished), or 0.
    asker: AtomicUsize,
    pub(super) sleepers: Sleepers,
    pub(super) standby: Standby,
}

// SAFETY: `sleepers` and the cells of `standby` are touched only by the thread that holds the mutex.
unsafe impl Sync for RankLock {}

/// One thread's turn. When it ends, the threads whose waits it has ended are woken.
pub struct RankGuard<'a>(Option<&'a RankLock>, PhantomData<*const ()>);

impl RankLock {
    /// A lock that nobody holds.
    #[allow(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> RankLock {
        let (contenders, asker) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let sleepers = Sleepers::new();
        RankLock { mutex: os::Mutex::new(), contenders, asker, sleepers, standby: Standby::new() }
    }

    /// Waits for this thread's turn.
    pub fn enter(&'static self) -> RankGuard<'static> {
        if self.is_asking() {
            return RankGuard(None, PhantomData);
        }
        self.lock();
        RankGuard(Some(self), PhantomData)
    }

    /// Lets other threads in, and this one in again, while `outside` runs.
    ///
    /// # Safety
    /// This thread holds the lock and no borrow of the rank's cells, and `outside` touches the rank
    /// only after an [`enter`](RankLock::enter) of its own.
    pub unsafe fn released<T>(&'static self, outside: impl FnOnce() -> T) -> T {
        if self.is_asking() {
            return outside();
        }
        self.hand_over();
        // SAFETY: the caller's promise is the same.
        unsafe { self.unlocked(outside) }
    }

    /// [`RankLock::released`], and nobody is woken.
    ///
    /// # Safety
    /// As for that.
    pub(super) unsafe fn unlocked<T>(&'static self, outside: impl FnOnce() -> T) -> T {
        struct Retake(&'static RankLock);
        impl Drop for Retake {
            fn drop(&mut self) {
                self.0.lock();
            }
        }
        // SAFETY: the caller holds the lock, and has it again before we return or unwind.
        unsafe { self.mutex.unlock() };
        let _retake = Retake(self);
        outside()
    }

    /// Waits for the lock, for a turn that ends with [`RankLock::unlock`].
    pub fn lock(&'static self) {
        if self.mutex.try_lock() {
            return;
        }
        self.contenders.fetch_add(1, Relaxed);
        let try_again = |_| {
            hint::spin_loop();
            self.mutex.try_lock()
        };
        if !(0..TRIES_BEFORE_SLEEPING).any(try_again) {
            self.mutex.lock();
        }
        self.contenders.fetch_sub(1, Relaxed);
    }

    /// Ends a turn that has changed nothing for other threads. It wakes nobody.
    ///
    /// # Safety
    /// This thread holds the lock, by [`RankLock::lock`], and no borrow of the rank's cells.
    pub unsafe fn unlock(&self) {
        // SAFETY: the caller holds it.
        unsafe { self.mutex.unlock() };
    }

    /// The progress thread waits for the lock only during a long call. It leaves short ones alone.
    pub(super) fn lock_for_progress(&'static self, is_program_calling: bool) -> bool {
        if is_program_calling {
            return self.mutex.try_lock();
        }
        self.mutex.lock();
        true
    }

    pub(super) fn is_contended(&self) -> bool {
        self.contenders.load(Relaxed) > 0
    }

    /// Asks each sleeping thread's question for it, and wakes those that have their answer.
    ///
    /// A loaded component may run a user's operator when it is asked. The question belongs to a
    /// thread that could wake at any time, so this thread keeps the lock even through that.
    pub(super) fn wake_finished(&self) {
        if !self.sleepers.is_empty() {
            self.asker.store(os::this_thread(), Relaxed);
            self.sleepers.wake_finished();
            self.asker.store(0, Relaxed);
        }
    }

    pub(super) fn is_asking(&self) -> bool {
        let asker = self.asker.load(Relaxed);
        asker != 0 && asker == os::this_thread()
    }

    /// For a thread that will not look at the transports again for a long time.
    pub(super) fn hand_over(&self) {
        self.wake_finished();
        self.sleepers.keep_one_polling();
        self.standby.turn_has_ended(self.sleepers.is_anyone_waiting());
    }
}

impl Drop for RankGuard<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        if let Some(lock) = self.0 {
            lock.hand_over();
            // SAFETY: such a guard is made only by locking, and cannot leave its thread.
            unsafe { lock.mutex.unlock() };
        }
    }
}

impl Progress {
    /// From now on, waiting releases `lock`.
    ///
    /// # Safety
    /// Every later use of this rank, by any thread, is made while holding `lock`. No turn ends
    /// while one of the rank's cells is borrowed.
    pub unsafe fn take_turns(&self, lock: &'static RankLock) {
        self.threads.get_or_init(|| Threads::new(lock));
    }

    /// [`Progress::take_turns`], and the program's own threads may call at once.
    ///
    /// # Safety
    /// As for that.
    pub unsafe fn share_between_threads(&self, lock: &'static RankLock) {
        self.threads.get_or_init(|| Threads::new(lock)).are_the_programs.set(true);
    }
}
