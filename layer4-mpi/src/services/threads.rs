//! A session or a tool may ask for threads at any time, even while the main thread is in a call
//! that took no lock.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use super::observe::with_current;
use crate::base::listeners::is_fast_path_in_use;
use crate::objects::fast_path::{self, WAS_CLOSED_FROM_INSIDE};
use crate::objects::process::Process;

const PAUSE: Duration = Duration::from_millis(1);

/// Makes every later call take the lock, and waits for the end of one that did not. Call it before
/// entering the library.
///
/// A call says that it is on the fast path, and then looks whether the path is open. This does the
/// reverse, so with a fence between the two steps on each side, one of them sees the other.
pub fn require_the_lock() {
    fast_path::close();
    // A callback must not wait for the call that it is inside.
    if with_current(|_| ()).is_some() {
        WAS_CLOSED_FROM_INSIDE.fetch_or(is_fast_path_in_use(), Relaxed);
        return;
    }
    if !glass_os::fence_all_threads() {
        // The kernel will not fence the other cores, but a store leaves its core far sooner than this.
        thread::sleep(PAUSE);
    }
    while is_fast_path_in_use() {
        thread::sleep(PAUSE);
    }
}

/// If a callback asked for threads from inside a call that took no lock, the first call after that
/// one does the rest. Call it before entering the library.
pub fn finish_sharing() {
    if WAS_CLOSED_FROM_INSIDE.load(Relaxed) && with_current(|_| ()).is_none() {
        require_the_lock();
        let process = Process::lock();
        WAS_CLOSED_FROM_INSIDE.store(false, Relaxed);
        process.share_between_threads();
    }
}
