//! Copies into and out of memory that another core reads or has just written.
//!
//! An ordinary store must first take its cache line away from the core that last read it. Between
//! cores that share no cache, that is several times slower than the copy itself. A *streaming* store
//! writes to memory instead and waits for nobody. `memcpy` in turn is tuned for bytes that are in
//! cache, and reads from memory more slowly than a plain loop does.

#[cfg(target_arch = "x86_64")]
mod avx;

use std::{ptr, slice};

#[cfg(target_arch = "x86_64")]
use crate::{Processor, is_intel, processor};

/// Below this, the trip through memory costs more than it saves.
pub const STREAM_FROM: usize = 2048;
/// So many bytes will have left the caches by the time that the last has been copied.
pub const OUTGROWS_CACHES: usize = 8 << 20;
/// A copy is slow if its destination lies a little further into a page than its source, since loads
/// seem to depend on the stores before them. `malloc` puts long buffers near the start of a page, so
/// shared memory for long data starts this far into one.
pub const HALF_PAGE: usize = 2048;

/// Copies past the cache, into memory that this core will not read.
#[inline]
pub fn copy_for_peer(into: &mut [u8], from: &[u8]) {
    copy::<true>(into, from);
}

/// Copies with ordinary stores.
#[inline]
pub fn copy_through_cache(into: &mut [u8], from: &[u8]) {
    copy::<false>(into, from);
}

/// Copies bytes that are probably not in this core's cache.
#[inline(never)]
pub fn copy_from_afar(into: &mut [u8], from: &[u8]) {
    // So few pages gain nothing from going abreast, and their destination is probably at hand.
    #[cfg(target_arch = "x86_64")]
    if goes_abreast() && from.len() <= 4 * avx::PAGE {
        // SAFETY: the processor has AVX.
        return unsafe { avx::copy_lines::<false>(into, from) };
    }
    copy_to_afar(into, from);
}

/// Copies, with ordinary stores, to lines that are probably not in this core's cache. A processor guesses
/// ahead in each page that is in use, so four parts abreast keep more lines on their way.
#[inline(never)]
pub(crate) fn copy_to_afar(into: &mut [u8], from: &[u8]) {
    assert_eq!(into.len(), from.len());
    #[cfg(target_arch = "x86_64")]
    if goes_abreast() {
        let part = from.len().div_ceil(4).max(1).next_multiple_of(avx::PAGE);
        return copy_abreast(into.chunks_mut(part).zip(from.chunks(part)));
    }
    copy_through_cache(into, from);
}

/// Makes several copies from afar. Where it pays they go side by side, so that one moves while another
/// waits for a line.
#[inline]
pub fn copy_abreast<'a>(copies: impl Iterator<Item = (&'a mut [u8], &'a [u8])>) {
    #[cfg(target_arch = "x86_64")]
    if goes_abreast() {
        // SAFETY: the processor has AVX.
        return unsafe { avx::copy_abreast(copies) };
    }
    copies.for_each(|(into, from)| copy_through_cache(into, from));
}

#[cfg(target_arch = "x86_64")]
fn goes_abreast() -> bool {
    is_intel() && is_x86_feature_detected!("avx")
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

#[inline(never)]
fn copy<const STREAMS: bool>(into: &mut [u8], from: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if from.len() >= STREAM_FROM && !STREAMS && processor() == Processor::Zen5 {
        return move_string(into, from);
    }
    // Intel's `memcpy` overwrites whole lines without fetching them, which no loop of ours can.
    #[cfg(target_arch = "x86_64")]
    if from.len() >= STREAM_FROM && (STREAMS || !is_intel()) && is_x86_feature_detected!("avx") {
        // SAFETY: the processor has AVX.
        return unsafe { avx::copy_lines::<STREAMS>(into, from) };
    }
    into.copy_from_slice(from);
}

/// One instruction that copies it all. Zen 5's overwrites whole lines without fetching them, so it is
/// quick even where another core has just read. Whether `memcpy` uses it depends on the C library.
#[cfg(target_arch = "x86_64")]
#[inline]
fn move_string(into: &mut [u8], from: &[u8]) {
    assert_eq!(into.len(), from.len());
    // SAFETY: it reads and writes just these two slices, upwards, as the direction flag is clear.
    unsafe {
        std::arch::asm!(
            "rep movsb",
            inout("rdi") into.as_mut_ptr() => _, inout("rsi") from.as_ptr() => _,
            inout("rcx") from.len() => _,
            options(nostack, preserves_flags),
        );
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
    fn any_number_of_copies_of_any_lengths_go_abreast() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in 0..20 {
            let bytes = |_| vec![random.u8(1..); random.usize(..10_000) >> random.u32(..8)];
            let sources = Vec::from_iter((0..count).map(bytes));
            let mut copied = Vec::from_iter(sources.iter().map(|source| vec![0; source.len()]));
            copy_abreast(
                copied.iter_mut().zip(&sources).map(|(into, from)| (&mut **into, &**from)),
            );
            assert!(copied == sources, "{count} copies");
        }
    }

    #[test]
    fn all_copies_are_exact_at_any_alignment() {
        let mut random = fastrand::Rng::with_seed(1);
        let source = Vec::from_iter((0..50_000).map(|_| random.u8(1..)));
        let copies = [
            copy_for_peer,
            copy_through_cache,
            copy_from_afar,
            copy_to_afar,
            #[cfg(target_arch = "x86_64")]
            move_string,
        ];
        for copy in copies.repeat(100) {
            let (from, at, len) = (random.usize(..64), random.usize(..64), random.usize(..49_800));
            let (mut copied, mut expected) = (vec![0; 50_000], vec![0; 50_000]);
            copy(&mut copied[at..at + len], &source[from..from + len]);
            expected[at..at + len].copy_from_slice(&source[from..from + len]);
            assert!(copied == expected, "{len} bytes from {from} to {at}");
        }
    }
}
