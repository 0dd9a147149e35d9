//! Which kind of processor this is. A trick that pays on one can cost on another, and only
//! measuring tells, so each is used where it was measured to pay.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64, sync::LazyLock};

/// The kinds that are treated differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Processor {
    Intel,
    Zen3,
    /// Or a later one of AMD's.
    Zen5,
    /// These get the choices that suit AMD's Zen 4.
    Other,
}

/// In a virtual machine such questions are slow, so the answer is kept.
#[inline]
pub fn processor() -> Processor {
    #[cfg(target_arch = "x86_64")]
    {
        // SSE4a marks AMD's.
        static ANSWER: LazyLock<Processor> =
            LazyLock::new(|| match is_x86_feature_detected!("sse4a") {
                true => amd(family_and_model(cpuid(1).eax)),
                false => Processor::Intel,
            });
        *ANSWER
    }
    #[cfg(not(target_arch = "x86_64"))]
    Processor::Other
}

/// Is it one of Intel's?
#[inline]
pub fn is_intel() -> bool {
    processor() == Processor::Intel
}

/// Does [`demote`](crate::demote) do anything?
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

/// Each has a base part and an extended one.
#[cfg(target_arch = "x86_64")]
fn family_and_model(signature: u32) -> (u32, u32) {
    let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    (family, (signature >> 4 & 0xf) | (signature >> 12 & 0xf0))
}

/// Zen 3 shares its family with Zen 4. Linux lists their models in `arch/x86/kernel/cpu/amd.c`.
#[cfg(target_arch = "x86_64")]
fn amd(family_and_model: (u32, u32)) -> Processor {
    match family_and_model {
        (0x19, 0x00..0x10 | 0x20..0x60) => Processor::Zen3,
        (0x1a.., _) => Processor::Zen5,
        _ => Processor::Other,
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn the_family_and_model_are_those_that_the_kernel_shows() {
        let all = std::fs::read_to_string("/proc/cpuinfo").unwrap();
        let shown =
            |name| all.lines().find_map(|line| line.strip_prefix(name)?.parse().ok()).unwrap();
        assert_eq!(family_and_model(cpuid(1).eax), (shown("cpu family\t: "), shown("model\t\t: ")));
    }

    #[test]
    fn the_epycs_of_zen_2_to_zen_5_are_told_apart() {
        let kinds = [0x83_0f10, 0xa0_0f11, 0xa1_0f11, 0xb0_0f21].map(family_and_model).map(amd);
        assert_eq!(kinds, [Processor::Other, Processor::Zen3, Processor::Other, Processor::Zen5]);
    }
}
