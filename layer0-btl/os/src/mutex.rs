//! The C library's mutex.
//!
//! ThreadSanitizer and Helgrind learn the order of a program's threads by watching `pthread` calls.
//! They cannot see a lock made of atomics in an uninstrumented library, and would report races.

use std::cell::UnsafeCell;

/// A `pthread_mutex_t`. It must not move once it has been used, so it is locked through `'static`.
pub struct Mutex(UnsafeCell<libc::pthread_mutex_t>);

// SAFETY: a pthread mutex is made to be used by several threads.
unsafe impl Sync for Mutex {}

impl Mutex {
    /// A mutex that nobody holds.
    #[allow(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Mutex {
        Mutex(UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER))
    }

    /// Waits until this thread holds it.
    pub fn lock(&'static self) {
        // SAFETY: the mutex is initialized, and stays where it is.
        unsafe { libc::pthread_mutex_lock(self.0.get()) };
    }

    /// Takes it if that needs no waiting.
    pub fn try_lock(&'static self) -> bool {
        // SAFETY: the mutex is initialized, and stays where it is.
        unsafe { libc::pthread_mutex_trylock(self.0.get()) == 0 }
    }

    /// Lets another thread have it.
    ///
    /// # Safety
    /// This thread holds it.
    pub unsafe fn unlock(&self) {
        // SAFETY: the caller holds it.
        unsafe { libc::pthread_mutex_unlock(self.0.get()) };
    }
}
