//! Threads of the library's own.

use std::thread::{Builder, JoinHandle};
use std::{io, mem, ptr};

use crate::check;

/// The signals that a thread's own instruction raises. Blocking one only loses the crash report.
const FAULTS: [libc::c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];

/// Starts a thread that takes none of the program's signals.
pub fn spawn_without_signals(
    builder: Builder,
    run: impl FnOnce() + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    with_signals_blocked(|| builder.spawn(run))
}

/// For a call that starts threads, which inherit their creator's mask.
pub fn with_signals_blocked<T>(start_threads: impl FnOnce() -> T) -> T {
    // SAFETY: a signal set is all integers, and the pointers are to live ones.
    unsafe {
        let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut blocked);
        FAULTS.iter().for_each(|&fault| _ = libc::sigdelset(&mut blocked, fault));
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let outcome = start_threads();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        outcome
    }
}

/// Has the calling thread, and no other, run only on these processors.
pub fn bind_this_thread(cpus: &[usize]) -> io::Result<()> {
    let mut mask = vec![0u64; cpus.iter().max().map_or(0, |last| last / 64 + 1)];
    cpus.iter().for_each(|cpu| mask[cpu / 64] |= 1 << (cpu % 64));
    // SAFETY: the kernel reads at most as many bytes as the mask has.
    check(unsafe { libc::sched_setaffinity(0, size_of_val(&*mask), mask.as_ptr().cast()) })
        .map(drop)
}
