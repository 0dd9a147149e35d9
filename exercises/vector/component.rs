//! Your two functions, as `shim.c` calls them.

use std::slice;

use super::given::Vector;
use super::yours::{pack, unpack};

/// The memory of a send or a receive, from its lowest byte to its highest.
#[repr(C)]
pub struct Region {
    lowest: *mut u8,
    span: usize,
    origin: usize,
    vector: Vector,
}

/// # Safety
/// The region must be readable, and `into` writable for `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn your_pack(it: &Region, offset: usize, into: *mut u8, len: usize) {
    // SAFETY: the caller's promise.
    let (memory, into) = unsafe {
        (slice::from_raw_parts(it.lowest, it.span), slice::from_raw_parts_mut(into, len))
    };
    pack(it.vector, memory, it.origin, offset, into);
}

/// # Safety
/// The region must be writable, and `from` readable for `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn your_unpack(it: &Region, offset: usize, from: *const u8, len: usize) {
    // SAFETY: the caller's promise.
    let (from, memory) = unsafe {
        (slice::from_raw_parts(from, len), slice::from_raw_parts_mut(it.lowest, it.span))
    };
    unpack(it.vector, memory, it.origin, offset, from);
}
