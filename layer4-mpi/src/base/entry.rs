//! Which MPI call is in progress? Error messages, traces and crash reports all ask.
//!
//! Each entry point has an [`Entry`] on its stack, and leaves a pointer to it here. That is all that
//! a call pays. Whoever wants more, such as the caller's address, works it out.

use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, compiler_fence};

/// A call as the program made it. `#[mpi_call]` declares one, named `entry`, in each entry point.
pub struct Entry<'a> {
    /// The function's name, then `parameter:kind` for each of the words. It is one string so that
    /// the loader has one pointer to relocate.
    pub signature: &'static str,
    /// The main arguments.
    pub words: &'a [usize],
}

/// The entry of the innermost call on the fast path. One thread at a time is on that path, so this
/// need not be a thread-local variable, which would cost a function call.
pub(super) static ON_THE_FAST_PATH: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

/// A call on the fast path has taken the lock after all, because another thread wanted to come in.
pub static TOOK_THE_LOCK: AtomicBool = AtomicBool::new(false);

/// While this lives, its entry is the thread's current call.
pub struct Current<'a> {
    pub entry: &'a Entry<'a>,
    /// The call that this one is inside, if a callback made it.
    pub(super) outer: *mut (),
    pub(super) is_fast: bool,
}

impl<'a> Current<'a> {
    /// Begins a call that no other thread runs beside, and that nobody listens to.
    #[inline]
    pub fn begin_fast(entry: &'a Entry) -> Current<'a> {
        let outer = ON_THE_FAST_PATH.load(Relaxed);
        ON_THE_FAST_PATH.store(ptr::from_ref(entry).cast_mut().cast(), Relaxed);
        // The cheap half of a fence. `services/threads.rs` has the other.
        compiler_fence(SeqCst);
        Current { entry, outer, is_fast: true }
    }
}

impl Drop for Current<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_fast {
            leave_fast_path(self.outer);
        } else {
            super::listeners::end(self.entry, self.outer);
        }
    }
}

#[inline]
pub(super) fn leave_fast_path(outer: *mut ()) {
    ON_THE_FAST_PATH.store(outer, Release);
    if TOOK_THE_LOCK.load(Relaxed) {
        super::lock::release_late_lock();
    }
}
