//! Copies into and out of memory that another core reads or has just written.
//!
//! An ordinary store must first take its cache line away from the core that last read it. Between
//! cores that share no cache, that is several times slower than the copy itself. A *streaming* store
//! writes to memory instead and waits for nobody. `memcpy` in turn is tuned for bytes that are in
//! cache, and reads from memory more slowly than a plain loop does.

use std::{ptr, slice};

/// Below this, the trip through memory costs more than it saves.
pub const STREAM_FROM: usize = 2048;

/// How a long copy goes about it.
type Manner = u8;
/// Streaming stores.
const STREAM: Manner = 1;
/// It claims the destination's lines ahead. The processor would do so only a few at a time.
const CLAIM: Manner = 2;
/// It asks for the source's lines a page ahead. The processor would stop at each page's end.
const FETCH: Manner = 4;

/// Copies past the cache, into memory that this core will not read.
#[inline]
pub fn copy_for_peer(into: &mut [u8], from: &[u8]) {
    copy::<{ STREAM | FETCH }>(into, from);
}

/// Copies to or from shared memory with ordinary stores.
#[inline]
pub(super) fn copy_through_cache(into: &mut [u8], from: &[u8]) {
    copy::<{ CLAIM | FETCH }>(into, from);
}

/// Copies to a place that this core has just read. A short source is probably in its cache too.
#[inline]
pub fn copy_into_warm(into: &mut [u8], from: &[u8]) {
    if from.len() > 16 << 10 { copy::<FETCH>(into, from) } else { copy::<0>(into, from) }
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
            65..STREAM_FROM => ptr::copy(from, into, len),
            STREAM_FROM.. => move_many(from, into, len),
            4.. => copy_ends::<u32>(from, into, len),
            2.. => copy_ends::<u16>(from, into, len),
            1 => into.write(from.read()),
            0 => {}
        }
    }
}

/// For some distances between the two addresses, `memmove` takes twice as long as our own loop. But
/// it copes with overlap, and knows when a copy is too long for the caches.
///
/// # Safety
/// As for [`copy_bytes`].
#[inline(never)]
unsafe fn move_many(from: *const u8, into: *mut u8, len: usize) {
    const LONGEST_CACHED: usize = 8 << 20;
    // SAFETY: both are valid for `len` bytes, and become slices only if they lie apart.
    unsafe {
        match from.addr().abs_diff(into.addr()) < len || len > LONGEST_CACHED {
            true => ptr::copy(from, into, len),
            false => copy_through_cache(
                slice::from_raw_parts_mut(into, len),
                slice::from_raw_parts(from, len),
            ),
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

/// [`prepare_to_read`] into the second-level cache, which can await more lines at once than the first.
#[inline]
pub(crate) fn prepare_to_read_much<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[inline(never)]
fn copy<const MANNER: Manner>(into: &mut [u8], from: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if from.len() >= STREAM_FROM && is_x86_feature_detected!("avx") {
        // SAFETY: the processor has AVX.
        return unsafe { copy_lines::<MANNER>(into, from) };
    }
    into.copy_from_slice(from);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
fn copy_lines<const MANNER: Manner>(into: &mut [u8], from: &[u8]) {
    use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    const CLAIM_AHEAD: usize = 32;
    const FETCH_AHEAD: usize = 64;
    #[repr(align(64))]
    struct Line([__m256i; 2]);

    assert_eq!(into.len(), from.len());
    // SAFETY: any bytes make a valid `Line`.
    let (head, lines, tail) = unsafe { into.align_to_mut::<Line>() };
    head.copy_from_slice(&from[..head.len()]);
    let (source, first, count) =
        (from[head.len()..].as_ptr().cast::<Line>(), lines.as_mut_ptr(), lines.len());
    let copy_line = |line: usize| {
        // SAFETY: `from` is as long as `into`, so both have this line's bytes; the stores are aligned.
        unsafe {
            let (from, into) = (source.add(line).cast::<__m256i>(), &mut (*first.add(line)).0);
            for (half, into) in into.iter_mut().enumerate() {
                let bytes = _mm256_loadu_si256(from.add(half));
                // Volatile, or the compiler turns the loop back into `memcpy`.
                if MANNER & STREAM == 0 {
                    ptr::write_volatile(into, bytes)
                } else {
                    _mm256_stream_si256(into, bytes)
                }
            }
        }
    };
    let claim = |line: usize| {
        if MANNER & CLAIM != 0 {
            prepare_to_write(first.wrapping_add(line));
        }
    };
    // Looking ahead stops short of the end, since what lies beyond may be a peer's.
    let [fetch_until, claim_until] = [FETCH_AHEAD, CLAIM_AHEAD].map(|it| count.saturating_sub(it));
    (0..CLAIM_AHEAD.min(count)).for_each(claim);
    for line in 0..fetch_until {
        if MANNER & FETCH != 0 {
            prepare_to_read_much(source.wrapping_add(line + FETCH_AHEAD));
        }
        claim(line + CLAIM_AHEAD);
        copy_line(line);
    }
    for line in fetch_until..claim_until {
        claim(line + CLAIM_AHEAD);
        copy_line(line);
    }
    (claim_until..count).for_each(copy_line);
    tail.copy_from_slice(&from[from.len() - tail.len()..]);
    if MANNER & STREAM != 0 {
        // Streaming stores are not ordered with the store that publishes them, unless fenced.
        _mm_sfence();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_move_whole_even_onto_themselves() {
        let mut random = fastrand::Rng::with_seed(2);
        let before = Vec::from_iter((0..10_000).map(|_| random.u8(..)));
        for _ in 0..500 {
            let (from, to) = (random.usize(..5000), random.usize(..5000));
            let len = random.usize(..5000) >> random.choice([0, 0, 6, 9]).unwrap();
            let (mut moved, mut expected) = (before.clone(), before.clone());
            let start = moved.as_mut_ptr();
            // SAFETY: both ranges lie within the vector.
            unsafe { copy_bytes(start.add(from), start.add(to), len) };
            expected.copy_within(from..from + len, to);
            assert!(moved == expected, "{len} bytes from {from} to {to}");
        }
    }

    #[test]
    fn all_copies_are_exact_at_any_alignment() {
        let mut random = fastrand::Rng::with_seed(1);
        let source = Vec::from_iter((0..20_000).map(|_| random.u8(1..)));
        for copy in [copy_for_peer, copy_through_cache, copy_into_warm].repeat(100) {
            let (from, at, len) = (random.usize(..64), random.usize(..64), random.usize(..19_800));
            let (mut copied, mut expected) = (vec![0; 20_000], vec![0; 20_000]);
            copy(&mut copied[at..at + len], &source[from..from + len]);
            expected[at..at + len].copy_from_slice(&source[from..from + len]);
            assert!(copied == expected, "{len} bytes from {from} to {at}");
        }
    }
}
