//! Copies into and out of memory that another core reads or has just written.
//!
//! An ordinary store must first take its cache line away from the core that last read it. Between
//! cores that share no cache, that is several times slower than the copy itself. A *streaming* store
//! writes to memory instead and waits for nobody. `memcpy` in turn is tuned for bytes that are in
//! cache, and reads from memory more slowly than a plain loop does.

use std::ptr;

/// Below this, the trip through memory costs more than it saves.
pub const STREAM_FROM: usize = 2048;

/// Copies into shared memory that a peer will read next.
#[inline]
pub fn copy_for_peer(into: &mut [u8], from: &[u8]) {
    copy::<true>(into, from);
}

/// Copies to or from shared memory with ordinary stores.
#[inline]
pub fn copy_through_cache(into: &mut [u8], from: &[u8]) {
    copy::<false>(into, from);
}

/// `memmove`, without the call for the few bytes of a struct field or a small message.
///
/// # Safety
/// `from` must be readable and `into` writable for `len` bytes.
#[inline]
pub unsafe fn copy_bytes(from: *const u8, into: *mut u8, len: usize) {
    // SAFETY: each arm touches only the first `len` bytes of both.
    unsafe {
        if (8..=16).contains(&len) {
            return copy_ends::<u64>(from, into, len);
        }
        match len {
            16..=32 => copy_ends::<u128>(from, into, len),
            33..=64 => copy_ends::<[u128; 2]>(from, into, len),
            65.. => ptr::copy(from, into, len),
            4.. => copy_ends::<u32>(from, into, len),
            2.. => copy_ends::<u16>(from, into, len),
            1 => into.write(from.read()),
            0 => {}
        }
    }
}

/// Copies the first and the last word, which between them cover `len` bytes.
///
/// # Safety
/// As for [`copy_bytes`], and `len` must be between one and two words.
#[inline]
unsafe fn copy_ends<Word>(from: *const u8, into: *mut u8, len: usize) {
    let last = len - size_of::<Word>();
    // SAFETY: both words lie within the first `len` bytes.
    unsafe {
        let head = from.cast::<Word>().read_unaligned();
        let tail = from.add(last).cast::<Word>().read_unaligned();
        into.cast::<Word>().write_unaligned(head);
        into.add(last).cast::<Word>().write_unaligned(tail);
    }
}

/// Starts taking the cache line at `address` from its last reader, ahead of a store to it.
#[inline]
#[allow(clippy::not_unsafe_ptr_arg_deref, reason = "a prefetch takes any address")]
pub fn prepare_to_write<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts fetching the cache line at `address`, ahead of a load from it.
#[inline]
pub(crate) fn prepare_to_read<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[inline(never)]
fn copy<const STREAMING: bool>(into: &mut [u8], from: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if from.len() >= STREAM_FROM && is_x86_feature_detected!("avx") {
        // SAFETY: the processor has AVX.
        return unsafe { copy_lines::<STREAMING>(into, from) };
    }
    into.copy_from_slice(from);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
fn copy_lines<const STREAMING: bool>(into: &mut [u8], from: &[u8]) {
    use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    const CLAIM_AHEAD: usize = 32;
    #[repr(align(64))]
    struct Line([__m256i; 2]);

    assert_eq!(into.len(), from.len());
    // SAFETY: any bytes make a valid `Line`.
    let (head, lines, tail) = unsafe { into.align_to_mut::<Line>() };
    head.copy_from_slice(&from[..head.len()]);
    let mut source = from[head.len()..].as_ptr().cast::<__m256i>();
    let (first, count) = (lines.as_ptr(), lines.len());
    // The processor claims lines for stores only a few at a time, unless it is told to look ahead.
    let claim = |line: usize| {
        if !STREAMING {
            prepare_to_write(first.wrapping_add(line.min(count - 1)));
        }
    };
    (0..CLAIM_AHEAD).for_each(claim);
    for (line, Line([low, high])) in lines.iter_mut().enumerate() {
        claim(line + CLAIM_AHEAD);
        // SAFETY: `from` is as long as `into`, so it has this line's bytes; the stores are aligned.
        unsafe {
            let halves = (_mm256_loadu_si256(source), _mm256_loadu_si256(source.add(1)));
            source = source.add(2);
            if STREAMING {
                _mm256_stream_si256(low, halves.0);
                _mm256_stream_si256(high, halves.1);
            } else {
                // Volatile, or the compiler turns the loop back into `memcpy`.
                ptr::write_volatile(low, halves.0);
                ptr::write_volatile(high, halves.1);
            }
        }
    }
    tail.copy_from_slice(&from[from.len() - tail.len()..]);
    if STREAMING {
        // Streaming stores are not ordered with the store that publishes them, unless fenced.
        _mm_sfence();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_copies_are_exact_at_any_alignment() {
        let mut random = fastrand::Rng::with_seed(1);
        let source = Vec::from_iter((0..5000).map(|_| random.u8(1..)));
        for copy in [copy_for_peer, copy_through_cache].repeat(200) {
            let (from, at, len) = (random.usize(..64), random.usize(..64), random.usize(..4800));
            let (mut copied, mut expected) = (vec![0; 5000], vec![0; 5000]);
            copy(&mut copied[at..at + len], &source[from..from + len]);
            expected[at..at + len].copy_from_slice(&source[from..from + len]);
            assert!(copied == expected, "{len} bytes from {from} to {at}");
        }
    }
}
