//! Copies into and out of memory that another core reads or has just written.
//!
//! An ordinary store must first take its cache line away from the core that last read it. Between
//! cores that share no cache, that is several times slower than the copy itself. A *streaming* store
//! writes to memory instead and waits for nobody. `memcpy` in turn is tuned for bytes that are in
//! cache, and reads from memory more slowly than a plain loop does.

use std::{ptr, slice};

/// Below this, the trip through memory costs more than it saves.
pub const STREAM_FROM: usize = 2048;
/// So many bytes will have left the caches by the time that the last has been copied.
pub const OUTGROWS_CACHES: usize = 8 << 20;

/// Copies past the cache, into memory that this core will not read.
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
    // SAFETY: both are valid for `len` bytes, and become slices only if they lie apart.
    unsafe {
        match from.addr().abs_diff(into.addr()) < len || len > OUTGROWS_CACHES {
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

/// Starts fetching the cache line at `address` into the second-level cache, which can await more lines
/// at once than the first.
#[inline]
pub(crate) fn prepare_to_read<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[inline(never)]
fn copy<const STREAMS: bool>(into: &mut [u8], from: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if from.len() >= STREAM_FROM && is_x86_feature_detected!("avx") {
        // Claiming lines is known to pay only on Intel's processors, and SSE4a marks AMD's.
        // SAFETY: the processor has AVX.
        return unsafe {
            match STREAMS || is_x86_feature_detected!("sse4a") {
                true => copy_lines::<STREAMS, false>(into, from),
                false => copy_lines::<false, true>(into, from),
            }
        };
    }
    into.copy_from_slice(from);
}

/// With `CLAIMS`, the destination's lines are asked for ahead, so the stores do not wait for each in turn.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
fn copy_lines<const STREAMS: bool, const CLAIMS: bool>(into: &mut [u8], from: &[u8]) {
    use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};
    use std::ops::Range;

    const PAGE: usize = 4096;
    const CLAIM_AHEAD: usize = 1024;
    #[repr(align(64))]
    struct Line([__m256i; 2]);

    assert_eq!(into.len(), from.len());
    let copy_ragged = |into: &mut [u8], from: *const u8| {
        // SAFETY: `from` is where `into`, an end of the destination, lies in the source.
        unsafe { copy_bytes(from, into.as_mut_ptr(), into.len()) }
    };
    let copy_line = |into: &mut Line, from: &mut *const u8| {
        for half in &mut into.0 {
            // SAFETY: the source is as long as the destination, and we go through them in step.
            unsafe {
                let bytes = _mm256_loadu_si256(from.cast());
                // Volatile, or the compiler turns the loop back into `memcpy`.
                if STREAMS {
                    _mm256_stream_si256(half, bytes)
                } else {
                    ptr::write_volatile(half, bytes)
                }
                *from = from.add(size_of::<__m256i>());
            }
        }
    };
    // SAFETY: any bytes make a valid `Line`.
    let (head, lines, tail) = unsafe { into.align_to_mut::<Line>() };
    let (blocks, odd_lines) = lines.as_chunks_mut::<4>();
    let Range { start: mut next, end } = from[head.len()..].as_ptr_range();
    copy_ragged(head, from.as_ptr());
    for block in blocks {
        // The processor stops guessing at the end of a page, and a line in four starts it again.
        // What lies beyond the source may be a peer's.
        if next.wrapping_add(PAGE) < end {
            prepare_to_read(next.wrapping_add(PAGE));
        }
        if CLAIMS && next.wrapping_add(CLAIM_AHEAD + size_of_val(block)) <= end {
            for line in block.iter() {
                prepare_to_write(ptr::from_ref(line).wrapping_byte_add(CLAIM_AHEAD));
            }
        }
        block.iter_mut().for_each(|line| copy_line(line, &mut next));
    }
    odd_lines.iter_mut().for_each(|line| copy_line(line, &mut next));
    copy_ragged(tail, next);
    if STREAMS {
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
        for copy in [copy_for_peer, copy_through_cache].repeat(150) {
            let (from, at, len) = (random.usize(..64), random.usize(..64), random.usize(..19_800));
            let (mut copied, mut expected) = (vec![0; 20_000], vec![0; 20_000]);
            copy(&mut copied[at..at + len], &source[from..from + len]);
            expected[at..at + len].copy_from_slice(&source[from..from + len]);
            assert!(copied == expected, "{len} bytes from {from} to {at}");
        }
    }
}
