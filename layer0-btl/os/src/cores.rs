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
///
/// A processor predicts each return from the calls that it has seen, and after a switch those are the
/// kernel's. On Zen 4, chasing one can add a fifth to the switch. So there, and on Zen 3, the system
/// call is followed by calls that never return, which leave wrong guesses too, but cheap ones.
#[inline]
pub fn yield_core() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the system call takes no argument, and what the calls push is dropped again. They are
    // skipped if there is a shadow stack, which would keep it.
    unsafe {
        use crate::Processor::{Intel, Zen5};
        std::arch::asm!(
            "syscall",
            "rdsspq rdx", "test rdx, rdx", "jnz 3f",
            ".rept 12", "call 2f", "int3", "2:", ".endr", "add rsp, 12 * 8",
            "3:",
            inout("rax") libc::SYS_sched_yield => _, out("rcx") _, out("r11") _,
            inout("rdx") usize::from(matches!(crate::processor(), Intel | Zen5)) => _,
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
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
