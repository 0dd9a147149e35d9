//! Flushing the program's `FILE` streams without waiting for their locks.
//!
//! `fflush(NULL)` locks every stream in turn, and a thread that waits in `fgets` never unlocks its own.
#![allow(unsafe_code)]

use std::time::Duration;
use std::{iter, thread};

use libc::FILE;

use crate::abi::{c_int, c_void};

unsafe extern "C" {
    static stdout: *mut FILE;
    fn ftrylockfile(stream: *mut FILE) -> c_int;
    fn funlockfile(stream: *mut FILE);
    fn fflush_unlocked(stream: *mut FILE) -> c_int;
    /// How many bytes wait to be written.
    fn __fpending(stream: *mut FILE) -> usize;
    // glibc's list of open streams, which ends in null.
    fn _IO_iter_begin() -> *mut c_void;
    fn _IO_iter_next(place: *mut c_void) -> *mut c_void;
    fn _IO_iter_file(place: *mut c_void) -> *mut FILE;
}

/// Sends on a line that the program has begun, unless another thread is using the stream.
pub fn flush_standard_output() {
    // SAFETY: the C library keeps this stream for the life of the process, even once it is closed.
    unsafe { flush_unless_locked(stdout) };
}

/// Flushes every stream. Only an abort may call it, because it takes no lock on the list of streams:
/// if another thread closes one meanwhile, a fault ends the process that was ending anyway.
pub(super) fn flush_all() {
    /// A thread that is in `printf` lets go within this many milliseconds.
    const TRIES: usize = 100;
    flush_standard_output();
    // SAFETY: each place and stream comes from the C library's list. See above.
    unsafe {
        let places = iter::successors(Some(_IO_iter_begin()), |&place| {
            (!place.is_null()).then(|| _IO_iter_next(place))
        });
        let streams = places.filter(|place| !place.is_null()).map(|place| _IO_iter_file(place));
        let mut tries = 0;
        for stream in streams {
            while __fpending(stream) > 0 && !flush_unless_locked(stream) {
                tries += 1;
                if tries > TRIES {
                    fflush_unlocked(stream);
                    break;
                }
                thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

/// Was the stream free?
///
/// # Safety
/// `stream` is an open stream.
unsafe fn flush_unless_locked(stream: *mut FILE) -> bool {
    // SAFETY: the stream is open, and is flushed and unlocked only once this thread has its lock.
    unsafe {
        let is_free = ftrylockfile(stream) == 0;
        if is_free {
            fflush_unlocked(stream);
            funlockfile(stream);
        }
        is_free
    }
}

/// Writes to standard error in one call, so that ranks that fail together do not mix their lines.
pub(super) fn say(parts: [&str; 3]) {
    let parts =
        parts.map(|part| libc::iovec { iov_base: part.as_ptr() as *mut _, iov_len: part.len() });
    // SAFETY: each part describes a string, which is only read. A failure has nowhere to go.
    unsafe { libc::writev(libc::STDERR_FILENO, parts.as_ptr(), parts.len() as c_int) };
}
