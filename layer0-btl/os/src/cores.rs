//! Which core this thread runs on, and giving it away.

/// Enough for the 8,192 cores that Linux allows.
const MASK_BYTES: usize = 1024;

/// How many cores this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The cores that this thread may use: bit `n % 8` of byte `n / 8` stands for core `n`.
pub fn affinity() -> Vec<u8> {
    let mut mask = vec![0u8; MASK_BYTES];
    // SAFETY: the kernel writes at most `MASK_BYTES` bytes, and needs no alignment.
    unsafe { libc::syscall(libc::SYS_sched_getaffinity, 0, MASK_BYTES, mask.as_mut_ptr()) };
    mask.truncate(mask.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
    mask
}

fn set_affinity(cores: &[u8]) {
    // qemu-user takes only whole words.
    let mut mask = [0u8; MASK_BYTES];
    mask[..cores.len()].copy_from_slice(cores);
    // SAFETY: the kernel reads at most `MASK_BYTES` bytes.
    unsafe { libc::syscall(libc::SYS_sched_setaffinity, 0, MASK_BYTES, mask.as_ptr()) };
}

/// How many cores this process could use if it were not bound: what the cpuset and the quota of its
/// control group allow. The kernel cuts a request for every core down to the first.
pub fn cores_if_unbound() -> usize {
    let binding = affinity();
    if binding.is_empty() {
        return cores();
    }
    set_affinity(&[u8::MAX; MASK_BYTES]);
    let cores = cores();
    set_affinity(&binding);
    cores
}

/// The core that runs this thread at this moment. It takes no system call.
pub fn current_core() -> u32 {
    // SAFETY: the call takes no pointer.
    unsafe { libc::sched_getcpu() as u32 }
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
    fn asking_about_all_cores_leaves_a_thread_bound() {
        let (all, mut one) = (cores(), affinity());
        let (last, others) = one.split_last_mut().unwrap();
        *last = 1 << last.ilog2();
        others.fill(0);
        set_affinity(&one);
        assert_eq!(cores(), 1);
        assert!(cores_if_unbound() >= all);
        assert_eq!(affinity(), one);
    }
}
