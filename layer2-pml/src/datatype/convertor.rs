//! The convertor: copies between scattered memory and the packed stream.

#![allow(unsafe_code)]

use std::ptr;

use super::Datatype;
use super::layout::Visitor;
use crate::Buffer;

/// The byte at `offset` from `base`. With `MPI_BOTTOM` the base is null and the offset is an
/// address, and a struct type may span several C objects, so this is not pointer arithmetic.
#[inline]
pub(crate) fn address(base: *mut u8, offset: isize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(base.expose_provenance().wrapping_add_signed(offset))
}

/// Copies `len` bytes, from byte `position` of the packed stream of the elements at `base`.
///
/// # Safety
/// The bytes that the range selects must be readable, and `into` writable for `len` bytes.
#[inline(never)]
pub(crate) unsafe fn pack(
    datatype: &Datatype,
    base: *mut u8,
    position: usize,
    into: *mut u8,
    len: usize,
) {
    // An unbacked buffer has a length, though its type has no size.
    if datatype.size() > 0 {
        datatype.walk(position..position + len, &mut Copier::<true> { base, packed: into });
    }
}

/// The reverse of [`pack`].
///
/// # Safety
/// The bytes that the range selects must be writable, and `from` readable for `len` bytes.
#[inline(never)]
pub(crate) unsafe fn unpack(
    datatype: &Datatype,
    base: *mut u8,
    position: usize,
    from: *const u8,
    len: usize,
) {
    if datatype.size() > 0 {
        let mut copier = Copier::<false> { base, packed: from.cast_mut() };
        datatype.walk(position..position + len, &mut copier);
    }
}

/// Copies `runs`, which count from `base`, to the packed bytes at `packed` if `PACK`, or else from them.
///
/// # Safety
/// What is copied from must be readable, and what is copied to writable.
#[inline]
pub unsafe fn copy_runs<const PACK: bool>(
    base: *mut u8,
    runs: impl Iterator<Item = (isize, usize)>,
    packed: *mut u8,
) {
    Copier::<PACK> { base, packed }.listed(runs);
}

/// Copies between two scattered buffers, in pieces that stay in the first-level cache.
pub(crate) fn relay(source: &Buffer, destination: &Buffer) {
    const PIECE: usize = 8 << 10;
    let piece = Buffer::scratch(PIECE.min(source.len()));
    for start in (0..source.len()).step_by(PIECE) {
        let end = source.len().min(start + PIECE);
        piece.copy_from(&source.slice(start..end));
        destination.slice(start..end).copy_from(&piece.slice(0..end - start));
    }
}

/// `memmove`, without the call for the few bytes of a struct's field.
///
/// # Safety
/// `from` must be readable and `into` writable for `len` bytes.
#[inline]
unsafe fn copy_run(from: *const u8, into: *mut u8, len: usize) {
    // SAFETY: each arm touches only the first `len` bytes of both.
    unsafe {
        match len {
            8..=16 => copy_ends::<u64>(from, into, len),
            4..8 => copy_ends::<u32>(from, into, len),
            17..=32 => copy_ends::<u128>(from, into, len),
            1 => into.write(from.read()),
            _ => ptr::copy(from, into, len),
        }
    }
}

/// Copies the first and the last word, which between them cover `len` bytes.
///
/// # Safety
/// As for [`copy_run`], and `len` must be between one and two words.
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

/// Moves each run that it is shown to (`PACK`) or from the packed stream. Only unsafe functions
/// make one, and their callers vouch for all the memory that it is shown.
struct Copier<const PACK: bool> {
    base: *mut u8,
    packed: *mut u8,
}

impl<const PACK: bool> Copier<PACK> {
    /// With the length known at compile time, each block is one load and one store.
    // ANCHOR: fixed
    #[inline]
    fn strided_fixed<const LEN: usize>(&mut self, offset: isize, count: usize, stride: isize) {
        let mut scattered = address(self.base, offset).cast::<[u8; LEN]>();
        let mut packed = self.packed.cast::<[u8; LEN]>();
        for _ in 0..count {
            // SAFETY: see the type's comment; a byte array needs no alignment.
            unsafe { if PACK { *packed = *scattered } else { *scattered = *packed } };
            scattered = scattered.wrapping_byte_offset(stride);
            packed = packed.wrapping_add(1);
        }
        self.packed = packed.cast();
    }
    // ANCHOR_END: fixed
}

impl<const PACK: bool> Visitor for Copier<PACK> {
    #[inline]
    fn run(&mut self, offset: isize, len: usize) {
        let scattered = address(self.base, offset);
        let (from, into) = if PACK { (scattered, self.packed) } else { (self.packed, scattered) };
        // SAFETY: see the type's comment.
        unsafe { copy_run(from, into, len) };
        self.packed = self.packed.wrapping_add(len);
    }

    #[inline(never)]
    fn listed(&mut self, runs: impl Iterator<Item = (isize, usize)>) {
        // A copy of its own stays in registers. Most lists are of single numbers.
        let mut copier = Copier::<PACK> { ..*self };
        for (offset, len) in runs {
            if len == 8 { copier.run(offset, 8) } else { copier.run(offset, len) }
        }
        self.packed = copier.packed;
    }

    fn strided(&mut self, offset: isize, len: usize, count: usize, stride: isize) {
        match len {
            1 => self.strided_fixed::<1>(offset, count, stride),
            2 => self.strided_fixed::<2>(offset, count, stride),
            4 => self.strided_fixed::<4>(offset, count, stride),
            8 => self.strided_fixed::<8>(offset, count, stride),
            16 => self.strided_fixed::<16>(offset, count, stride),
            24 => self.strided_fixed::<24>(offset, count, stride),
            32 => self.strided_fixed::<32>(offset, count, stride),
            64 => self.strided_fixed::<64>(offset, count, stride),
            _ => {
                let mut offset = offset;
                for _ in 0..count {
                    self.run(offset, len);
                    offset = offset.wrapping_add(stride);
                }
            }
        }
    }
}
