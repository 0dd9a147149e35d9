//! Hints to the processor's caches. They take any address, and change nothing but how long things take.
#![allow(clippy::not_unsafe_ptr_arg_deref, reason = "a hint takes any address")]

#[cfg(target_arch = "x86_64")]
use std::arch::{asm, x86_64};

/// Starts taking the cache line at `address` from its last reader, ahead of a store to it.
#[inline]
pub fn prepare_to_write<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts fetching the cache line at `address` into the second-level cache.
#[inline]
pub fn prepare_to_read<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        x86_64::_mm_prefetch(address.cast(), x86_64::_MM_HINT_T1);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Moves the last KiB of `len` bytes from this core's own cache to the one that all cores share, and
/// says how many bytes come before it. A KiB moves in the time that a reader takes to hear of it.
#[inline]
pub fn demote(start: *const u8, len: usize) -> usize {
    let rest = len.saturating_sub(1024);
    for line in (rest / 64..len.div_ceil(64)).rev().map(|line| start.wrapping_add(64 * line)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: it changes nothing that a program can see, and older processors take it for a `nop`.
        unsafe {
            asm!("cldemote [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = line;
    }
    rest
}
