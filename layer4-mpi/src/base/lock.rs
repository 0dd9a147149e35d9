//! The rank's lock, and the way back out to the program's own code.
//!
//! A rank is written for one thread. It is safe to keep in a global because one thread at a time
//! uses it: by the program's promise below `MPI_THREAD_MULTIPLE`, and by the lock at that level.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release};

use glass_pml::{Progress, ProgressThread, RankGuard, RankLock};

use super::entry::TOOK_THE_LOCK;
use super::error::abort_for_reentry;

static LOCK: RankLock = RankLock::new();
/// `MPI_Init` or a session has asked for less than `MPI_THREAD_MULTIPLE`. Then the program's
/// callbacks may not be fit to run beside the rest of it.
pub static IS_PROGRAM_SERIAL: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Set from before this thread takes the lock until after it has released it.
    static HOLDS_LOCK: Cell<bool> = const { Cell::new(false) };
    /// How many callbacks this thread is in, of calls that have no lock.
    static UNLOCKED_CALLBACKS: Cell<u32> = const { Cell::new(0) };
    /// From [`lock_late`]. It needs no destructor, since the call's end always takes it.
    static LATE_LOCK: Cell<Option<ManuallyDrop<Locked>>> = const { Cell::new(None) };
    static IS_PROGRESS_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, the thread holds the rank's lock, except in a wait or in [`call_user`].
pub struct Locked(Option<RankGuard<'static>>);

impl Locked {
    /// Waits for the lock.
    pub fn take() -> Locked {
        if HOLDS_LOCK.replace(true) {
            abort_for_reentry();
        }
        Locked(Some(LOCK.enter()))
    }

    /// From now on, each wait in `progress` releases the lock.
    ///
    /// # Safety
    /// Every later use of `progress` is made while holding the lock.
    pub unsafe fn release_in_waits_of(progress: &Progress) {
        assert!(HOLDS_LOCK.get());
        // SAFETY: this call holds the lock, and the caller promises that later ones do.
        unsafe { progress.share_between_threads(&LOCK) };
    }

    /// The same, for the sake of a progress thread only.
    ///
    /// # Safety
    /// As for [`Locked::release_in_waits_of`].
    pub unsafe fn take_turns_in(progress: &Progress) {
        assert!(HOLDS_LOCK.get());
        // SAFETY: this call holds the lock, and the caller promises that later ones do.
        unsafe { progress.take_turns(&LOCK) };
    }
}

impl Drop for Locked {
    /// Out of line, so that the end of a call is small enough to inline.
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        self.0 = None;
        HOLDS_LOCK.set(false);
    }
}

/// Has the call that this thread is in hold the lock from here to its end, if it does not already.
/// It refuses inside a callback of a call with no lock, since that call would go on without it.
pub fn lock_late() -> bool {
    if UNLOCKED_CALLBACKS.get() > 0 {
        return false;
    }
    if !HOLDS_LOCK.get() {
        LATE_LOCK.set(Some(ManuallyDrop::new(Locked::take())));
        TOOK_THE_LOCK.store(true, Release);
    }
    true
}

#[cold]
pub(super) fn release_late_lock() {
    drop(LATE_LOCK.take().map(ManuallyDrop::into_inner));
}

/// Runs the program's code, which may call MPI again. Hold no `RefCell` borrow across it.
pub fn call_user<T>(callback: impl FnOnce() -> T) -> T {
    if !HOLDS_LOCK.get() {
        UNLOCKED_CALLBACKS.set(UNLOCKED_CALLBACKS.get() + 1);
        let answer = callback();
        UNLOCKED_CALLBACKS.set(UNLOCKED_CALLBACKS.get() - 1);
        return answer;
    }
    let unlocked = || {
        HOLDS_LOCK.set(false);
        let answer = callback();
        HOLDS_LOCK.set(true);
        answer
    };
    // SAFETY: this thread holds the lock, and the program comes back in only by an entry point.
    unsafe { LOCK.released(unlocked) }
}

/// [`ProgressThread::run`], with the rank's lock.
///
/// # Safety
/// `enter` gives a rank that has been given to [`Locked::take_turns_in`].
pub unsafe fn run_progress_thread(
    control: &Arc<ProgressThread>,
    enter: impl Fn() -> Option<Rc<Progress>>,
) -> glass_btl::Result<()> {
    IS_PROGRESS_THREAD.set(true);
    // Between its turns, it runs nothing that asks.
    HOLDS_LOCK.set(true);
    // SAFETY: the caller's promise is the same.
    unsafe { control.run(&LOCK, enter) }
}

pub fn is_progress_thread() -> bool {
    IS_PROGRESS_THREAD.get()
}

/// May this thread run the program's callbacks?
pub fn may_call_user() -> bool {
    !is_progress_thread() || !IS_PROGRAM_SERIAL.load(Relaxed)
}

/// A child has no progress thread, so it must not inherit the rank in the middle of that one's turn.
pub extern "C" fn before_fork() {
    if !HOLDS_LOCK.get() {
        LOCK.lock();
    }
}

/// In the parent and in the child.
///
/// # Safety
/// It follows [`before_fork`].
pub unsafe extern "C" fn after_fork() {
    if !HOLDS_LOCK.get() {
        // SAFETY: `before_fork` has taken it.
        unsafe { LOCK.unlock() };
    }
}

/// A global that belongs to the rank, and so is for one thread at a time.
pub struct OneThreadAtATime<T>(T);

// SAFETY: the value is reached only through `get`, whose callers take turns.
unsafe impl<T> Sync for OneThreadAtATime<T> {}

impl<T> OneThreadAtATime<T> {
    pub const fn new(value: T) -> Self {
        OneThreadAtATime(value)
    }

    /// # Safety
    /// While the result is in use, this thread holds the lock or is in a call that needs none.
    #[inline]
    pub unsafe fn get(&self) -> &T {
        &self.0
    }
}
