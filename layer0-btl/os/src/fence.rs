//! A memory fence on behalf of threads that cannot afford one of their own.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

/// Has every core that runs a thread of this process execute a fence now. Did the kernel allow it?
pub fn fence_all_threads() -> bool {
    // SAFETY: the call takes no pointer.
    let membarrier =
        |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 };
    fence(SeqCst);
    membarrier(libc::MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED)
        && membarrier(libc::MEMBARRIER_CMD_GLOBAL_EXPEDITED)
}
