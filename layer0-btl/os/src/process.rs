//! Facts about this thread and its host.

use std::ffi::CStr;
use std::fs;

use crate::namespace::{THIS_THREAD, namespace_of};

/// The kernel's name for this host. Nothing is looked up.
pub fn host_name() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the kernel writes no more than the length given, which leaves the last byte 0.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into()
}

/// A number that no other living thread has. Rust's own would allocate memory that a C program's
/// main thread never frees, and valgrind would report it.
pub fn this_thread() -> usize {
    // SAFETY: the call takes no pointer.
    unsafe { libc::pthread_self() as usize }
}

/// The kernel's number for this thread. Packages must run on a glibc that has no `gettid`.
pub fn thread_id() -> libc::pid_t {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_gettid) as libc::pid_t }
}

/// Equal for processes that share a running kernel and a loopback interface.
pub fn host_identity() -> (String, u64) {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id");
    (boot.unwrap_or_else(|_| host_name()), namespace_of(THIS_THREAD, "net").unwrap_or(0))
}

/// Bytes that nobody can guess.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("Linux has had getrandom since 3.17");
    bytes
}
