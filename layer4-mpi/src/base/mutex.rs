//! The mutex for the few tables that any thread may use at any time.
//!
//! It is the C library's, because ThreadSanitizer cannot see Rust's own in a library that it did not
//! compile, and would report a race on whatever memory passed between threads under one.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;

use lock_api::{GuardNoSend, RawMutex};

use super::error::abort_for_reentry;

pub type Mutex<T> = lock_api::Mutex<PthreadMutex, T>;
pub type MutexGuard<'a, T> = lock_api::MutexGuard<'a, PthreadMutex, T>;
pub type MappedMutexGuard<'a, T> = lock_api::MappedMutexGuard<'a, PthreadMutex, T>;

pub struct PthreadMutex(UnsafeCell<libc::pthread_mutex_t>);

// SAFETY: a pthread mutex is made for use by several threads.
unsafe impl Sync for PthreadMutex {}

// SAFETY: a pthread mutex excludes other threads. A guard borrows it, so it cannot move while locked.
unsafe impl RawMutex for PthreadMutex {
    const INIT: Self = PthreadMutex(UnsafeCell::new(libc::PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP));

    type GuardMarker = GuardNoSend;

    fn lock(&self) {
        // SAFETY: the mutex is initialized. This kind fails only if the thread holds it already.
        if unsafe { libc::pthread_mutex_lock(self.0.get()) } != 0 {
            abort_for_reentry();
        }
    }

    fn try_lock(&self) -> bool {
        // SAFETY: the mutex is initialized.
        unsafe { libc::pthread_mutex_trylock(self.0.get()) == 0 }
    }

    unsafe fn unlock(&self) {
        // SAFETY: the caller holds the mutex.
        unsafe { libc::pthread_mutex_unlock(self.0.get()) };
    }
}
