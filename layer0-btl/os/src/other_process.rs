//! The kernel's copies to and from another process, of many runs at once.

use std::io;

/// The kernel takes no more runs than this on either side of a copy (`IOV_MAX`).
pub const MOST_SPANS: usize = 1024;

/// A run of bytes in some process, laid out as an `iovec`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Span {
    /// Its address.
    pub start: usize,
    /// Its length.
    pub len: usize,
}

/// Copies `ours` to `theirs` in process `pid` if `is_write`, or else the other way. Both add up to
/// the same length, of under 2 GiB. Yama and container policies may forbid it.
///
/// # Safety
/// `ours` must be readable, or writable if it is written. What is written in either process must
/// not be behind a Rust reference.
#[inline]
pub unsafe fn copy_with(
    pid: u32,
    is_write: bool,
    ours: &[Span],
    theirs: &[Span],
) -> io::Result<()> {
    let call = if is_write { libc::process_vm_writev } else { libc::process_vm_readv };
    let (local, remote) = (ours.as_ptr().cast(), theirs.as_ptr().cast());
    // SAFETY: a span is an `iovec`, and the caller vouches for what the spans name.
    let copied = unsafe { call(pid as _, local, ours.len() as _, remote, theirs.len() as _, 0) };
    match usize::try_from(copied) {
        Err(_) => Err(io::Error::last_os_error()),
        Ok(len) if len == ours.iter().map(|span| span.len).sum() => Ok(()),
        // The kernel stops at the first page that is not there.
        Ok(_) => Err(io::Error::from_raw_os_error(libc::EFAULT)),
    }
}
