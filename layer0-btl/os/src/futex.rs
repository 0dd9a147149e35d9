//! Sleeping on a word of shared memory. One call wakes every sleeper, where a doorbell wakes one.

use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// Sleeps unless `word` has changed from `seen`. Did something end the sleep before `longest`?
pub fn sleep_on(word: &AtomicU32, seen: u32, longest: Duration) -> bool {
    let limit =
        libc::timespec { tv_sec: longest.as_secs() as _, tv_nsec: longest.subsec_nanos().into() };
    // SAFETY: both pointers are to live values, which the kernel only reads.
    let result =
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, seen, &limit) };
    result == 0 || std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)
}

/// Wakes all that [`sleep_on`] `word`, in any process.
pub fn wake_all(word: &AtomicU32) {
    // SAFETY: the kernel uses the address only as a name.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
}
