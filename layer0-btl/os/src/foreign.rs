//! What it takes to work with a C library that was loaded at run time.

use std::ffi::c_void;

/// Gives back memory that such a library has handed over.
///
/// # Safety
/// It came from `malloc`, and nothing uses it afterwards.
pub unsafe fn free(memory: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { libc::free(memory) }
}

/// Ends the process without its `atexit` functions, which may call MPI.
pub fn exit_at_once(code: i32) -> ! {
    // SAFETY: it takes no pointer.
    unsafe { libc::_exit(code) }
}
