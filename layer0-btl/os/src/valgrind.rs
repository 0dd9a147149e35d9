//! A word to valgrind, which cannot see another process's stores.
//!
//! If a rank copies unset bytes, such as a struct's padding, into shared memory, memcheck goes on
//! calling that place unset after a peer has filled it, and blames the program for what arrives there.

/// `VG_USERREQ__MAKE_MEM_DEFINED`, in valgrind's `memcheck.h`.
const MAKE_DEFINED: usize = 0x4d43_0002;

/// Call after writing to shared bytes that a peer will write later. Without valgrind, it does nothing.
#[inline]
pub fn mark_as_set(start: *const u8, len: usize) {
    let request = [MAKE_DEFINED, start.addr(), len, 0, 0, 0];
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = request;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the rotations add up to whole turns, so nothing changes. Valgrind only reads `request`.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &raw const request, out("rdx") _, options(nostack),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10", in("x4") &raw const request, out("x3") _, options(nostack),
        );
    }
}
