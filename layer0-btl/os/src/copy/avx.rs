//! The loops behind long copies on x86-64. Each writes whole cache lines.

use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};
use std::ptr;

use super::copy_bytes;
use crate::{Processor, prepare_to_read, prepare_to_write, processor};

pub(super) const PAGE: usize = 4096;

#[repr(align(64))]
struct Line([__m256i; 2]);

/// As many bytes of the source, wherever they lie.
type Unaligned = [u8; size_of::<Line>()];

/// One of several copies that are made abreast, in blocks of four lines.
type Lane<'a> = (&'a mut [[Line; 4]], &'a [[Unaligned; 4]]);

/// Copies from first to last, with streaming stores or ordinary ones.
#[target_feature(enable = "avx")]
pub(super) fn copy_lines<const STREAMS: bool>(into: &mut [u8], from: &[u8]) {
    let (into, from) = copy_ragged_ends(into, from);
    let (blocks, odd_lines) = into.as_chunks_mut::<4>();
    let (sources, odd_sources) = from.as_chunks::<4>();
    // A processor stops guessing at the end of a page, and asking for a line in four starts it again.
    // On Zen 3 the asking costs an ordinary copy more than it saves.
    let to_ask_for = if STREAMS || processor() != Processor::Zen3 { sources } else { &[] };
    for (at, (block, source)) in blocks.iter_mut().zip(sources).enumerate() {
        to_ask_for.get(at + PAGE / size_of_val(source)).inspect(|ahead| prepare_to_read(*ahead));
        copy_each::<STREAMS>(block, source);
    }
    copy_each::<STREAMS>(odd_lines, odd_sources);
    if STREAMS {
        // Streaming stores are not ordered with the store that publishes them, unless fenced.
        #[allow(unused_unsafe, reason = "older Rust needs it")]
        // SAFETY: every x86-64 processor has the instruction.
        unsafe {
            _mm_sfence()
        };
    }
}

/// Makes up to eight copies at a time, a few lines of each in turn. The destinations' lines are asked
/// for ahead, or each store would wait for its own.
#[inline]
#[target_feature(enable = "avx")]
pub(super) fn copy_abreast<'a>(mut copies: impl Iterator<Item = (&'a mut [u8], &'a [u8])>) {
    loop {
        let (mut lanes, mut count) = (<[Lane; 8]>::default(), 0);
        for (lane, (into, from)) in lanes.iter_mut().zip(&mut copies) {
            let (into, from) = copy_ragged_ends(into, from);
            let (blocks, odd_lines) = into.as_chunks_mut();
            let (sources, odd_sources) = from.as_chunks();
            copy_each::<false>(odd_lines, odd_sources);
            (*lane, count) = ((blocks, sources), count + 1);
        }
        copy_lanes(&mut lanes[..count]);
        if count < lanes.len() {
            return;
        }
    }
}

#[target_feature(enable = "avx")]
fn copy_lanes(lanes: &mut [Lane]) {
    const CLAIM_AHEAD: usize = 2;
    let longest = lanes.iter().map(|(blocks, _)| blocks.len()).max().unwrap_or(0);
    for at in 0..longest {
        for (blocks, sources) in lanes.iter_mut() {
            if let Some(ahead) = blocks.get(at + CLAIM_AHEAD) {
                ahead.iter().for_each(|line| prepare_to_write(line));
            }
            if let (Some(block), Some(source)) = (blocks.get_mut(at), sources.get(at)) {
                copy_each::<false>(block, source);
            }
        }
    }
}

/// Copies the bytes before the destination's first whole line and after its last, and returns the rest.
#[inline]
fn copy_ragged_ends<'a>(into: &'a mut [u8], from: &'a [u8]) -> (&'a mut [Line], &'a [Unaligned]) {
    assert_eq!(into.len(), from.len());
    // SAFETY: any bytes make a valid `Line`.
    let (head, lines, tail) = unsafe { into.align_to_mut::<Line>() };
    let (middle, end) = from[head.len()..].split_at(size_of_val(lines));
    // SAFETY: the source is as long as the destination, and has been cut in the same places.
    unsafe {
        copy_bytes(from.as_ptr(), head.as_mut_ptr(), head.len());
        copy_bytes(end.as_ptr(), tail.as_mut_ptr(), tail.len());
    }
    (lines, middle.as_chunks().0)
}

#[inline]
#[target_feature(enable = "avx")]
fn copy_each<const STREAMS: bool>(into: &mut [Line], from: &[Unaligned]) {
    for (line, source) in into.iter_mut().zip(from) {
        for (into, from) in line.0.iter_mut().zip(source.as_chunks::<32>().0) {
            // SAFETY: both are references to 32 bytes, and the load needs no alignment.
            unsafe {
                let bytes = _mm256_loadu_si256(from.as_ptr().cast());
                // Volatile, or the compiler turns the loop back into `memcpy`.
                if STREAMS {
                    _mm256_stream_si256(into, bytes)
                } else {
                    ptr::write_volatile(into, bytes)
                }
            }
        }
    }
}
