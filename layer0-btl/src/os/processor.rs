//! Which kind of processor this is. A trick that pays on one can cost on another, and only
//! measuring tells, so each is used where it was measured to pay.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64, sync::LazyLock};

/// Is it one of Intel's? SSE4a marks AMD's.
#[doc(hidden)]
#[inline]
pub fn is_intel() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !is_x86_feature_detected!("sse4a");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Is it AMD's Zen 5, or later? In a virtual machine such questions are slow, so answers are kept.
#[inline]
pub(crate) fn is_zen5() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        static ANSWER: LazyLock<bool> =
            LazyLock::new(|| !is_intel() && family(cpuid(1).eax) >= 0x1a);
        *ANSWER
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Does [`demote`](super::demote) do anything?
pub fn can_demote() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        static ANSWER: LazyLock<bool> =
            LazyLock::new(|| cpuid(0).eax >= 7 && cpuid(7).ecx & (1 << 25) != 0);
        *ANSWER
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(target_arch = "x86_64")]
#[allow(unused_unsafe, reason = "older Rust needs it")]
fn cpuid(leaf: u32) -> x86_64::CpuidResult {
    // SAFETY: every x86-64 processor has the instruction, and takes any leaf.
    unsafe { x86_64::__cpuid_count(leaf, 0) }
}

/// The base family plus the extended one.
#[cfg(target_arch = "x86_64")]
fn family(signature: u32) -> u32 {
    (signature >> 8 & 0xf) + (signature >> 20 & 0xff)
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_family_is_the_one_that_the_kernel_shows() {
    let shown = std::fs::read_to_string("/proc/cpuinfo").unwrap();
    let shown = shown.lines().find_map(|line| line.strip_prefix("cpu family\t: ")).unwrap();
    assert_eq!(family(cpuid(1).eax).to_string(), shown);
}
