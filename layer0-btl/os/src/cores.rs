//! Which core this thread runs on, and giving it away.

use std::{fs, mem};

/// How many cores this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The core that runs this thread at this moment. It takes no system call.
pub fn current_core() -> u32 {
    // SAFETY: the call takes no pointer.
    unsafe { libc::sched_getcpu() as u32 }
}

/// Deals `ranks` ranks to the allowed cores in blocks, and moves this thread to the core of `rank`.
/// It is not bound there: the kernel stays free to move it when loads differ. If ranks outnumber
/// cores, blocks are even only while most are awake, so otherwise the kernel's choice stands.
pub fn move_to_core_of(rank: usize, ranks: usize) {
    let size = size_of::<libc::cpu_set_t>();
    let loads = || fs::read_to_string("/proc/loadavg").unwrap_or_default();
    // SAFETY: zeros are an empty set, every core number is below the set's size, and each call is
    // given a live set with its true size.
    unsafe {
        let (mut allowed, mut home) = (mem::zeroed(), mem::zeroed());
        libc::sched_getaffinity(0, size, &mut allowed);
        let cores = libc::CPU_COUNT(&allowed) as usize;
        let core =
            (0..8 * size).filter(|&core| libc::CPU_ISSET(core, &allowed)).nth(rank * cores / ranks);
        if let Some(core) = core.filter(|&core| core != current_core() as usize)
            && (ranks <= cores || are_most_awake(ranks, &loads()))
        {
            libc::CPU_SET(core, &mut home);
            libc::sched_setaffinity(0, size, &home);
            libc::sched_setaffinity(0, size, &allowed);
        }
    }
}

/// `loads` is `/proc/loadavg`, which counts the host's threads that run or wait for a core.
fn are_most_awake(ranks: usize, loads: &str) -> bool {
    let awake = loads.split([' ', '/']).nth(3).and_then(|count| count.parse::<usize>().ok());
    awake.is_none_or(|awake| 4 * awake > 3 * ranks)
}

/// Lets another process have this core: `sched_yield`.
#[inline]
pub fn yield_core() {
    std::thread::yield_now();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_keep_to_their_cores_unless_a_quarter_sleep() {
        assert!(are_most_awake(8, "0.10 0.15 0.20 7/345 6789\n"));
        assert!(!are_most_awake(8, "9.10 9.15 9.20 6/345 6789\n"));
        assert!(are_most_awake(8, ""));
    }
}
