//! A hint to the processor's caches.

/// Starts taking the cache line at `address` from its last reader, ahead of a store to it.
#[inline]
#[allow(clippy::not_unsafe_ptr_arg_deref, reason = "a hint takes any address")]
pub fn prefetch_for_write<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
