//! A memory fence in two halves, one cheap and one dear.
//!
//! "Store my flag, then load yours" needs a full fence on both sides. A sender does that for every
//! fragment, and a receiver only when it falls asleep. So the sleeper has the kernel fence every
//! core that runs a rank (`membarrier`), and the sender need only keep the compiler in order.

use std::sync::atomic::Ordering::{Release, SeqCst};
use std::sync::atomic::{compiler_fence, fence};

/// The fence between two processes.
#[derive(Clone, Copy)]
pub struct AsymmetricFence {
    /// Have both processes [registered](AsymmetricFence::register)? If not, both halves are full fences.
    pub is_asymmetric: bool,
}

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

impl AsymmetricFence {
    /// Lets other processes fence this one, if the kernel allows it.
    pub fn register() -> bool {
        membarrier(libc::MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED)
    }

    // ANCHOR: fence
    /// The frequent side's half. It also keeps later stores behind earlier ones.
    #[inline]
    pub fn light(self) {
        if self.is_asymmetric {
            fence(Release);
            compiler_fence(SeqCst);
        } else {
            fence(SeqCst);
        }
    }

    /// The rare side's half. Did it work?
    pub fn heavy(self) -> bool {
        fence(SeqCst);
        !self.is_asymmetric || membarrier(libc::MEMBARRIER_CMD_GLOBAL_EXPEDITED)
    }
    // ANCHOR_END: fence
}
