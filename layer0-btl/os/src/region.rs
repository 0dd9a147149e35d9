//! Memory that several processes map.
//!
//! A region is a file with no name (a memfd). Peers open it through its creator's entry in `/proc`,
//! so other users cannot, and however the job ends there is nothing to clean up.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

use memmap2::{MmapOptions, MmapRaw};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::check;
use crate::process::open_descriptor_of;

/// What a peer needs in order to map a region: plain bytes, good while the creator keeps it open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct RegionKey {
    pid: u32,
    descriptor: i32,
    inode: u64,
}

impl RegionKey {
    /// The process that made the region.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Reserves these bytes of the region, for a mapping that was [left partly unreserved](SharedRegion::attach_start).
    pub fn reserve(&self, bytes: Range<u64>) -> io::Result<()> {
        reserve(&self.open()?, bytes)
    }

    fn open(&self) -> io::Result<File> {
        let file = open_descriptor_of(self.pid, self.descriptor)?;
        // The descriptor's number may have been used again since.
        if file.metadata()?.ino() != self.inode {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(file)
    }
}

/// A page-aligned mapping that starts out as zeros. Its pages are reserved, so touching one cannot
/// raise SIGBUS.
pub struct SharedRegion {
    mapping: MmapRaw,
    file: Option<File>,
}

impl SharedRegion {
    /// A new region of `len` bytes, and the key to give to peers.
    pub fn create(len: usize) -> io::Result<(SharedRegion, RegionKey)> {
        // SAFETY: the name is a C string, and nobody else owns the descriptor that comes back.
        let file = unsafe {
            File::from_raw_fd(check(libc::memfd_create(c"glassmpi".as_ptr(), libc::MFD_CLOEXEC))?)
        };
        let (pid, descriptor) = (std::process::id(), file.as_raw_fd());
        let key = RegionKey { pid, descriptor, inode: file.metadata()?.ino() };
        Ok((SharedRegion { mapping: map(&file, 0, len, len)?, file: Some(file) }, key))
    }

    /// Maps `len` bytes of a region, from a page boundary. The region grows if they lie past its end.
    pub fn attach(key: &RegionKey, offset: u64, len: usize) -> io::Result<SharedRegion> {
        SharedRegion::attach_start(key, offset, len, len)
    }

    /// [`SharedRegion::attach`], but only the first bytes are `reserved`. The rest take no memory, and
    /// must not be touched before someone's [`RegionKey::reserve`].
    pub fn attach_start(
        key: &RegionKey,
        offset: u64,
        len: usize,
        reserved: usize,
    ) -> io::Result<SharedRegion> {
        Ok(SharedRegion { mapping: map(&key.open()?, offset, len, reserved)?, file: None })
    }

    /// Gives the creator's descriptor back once every peer has attached. The key stops working.
    pub fn close_to_newcomers(&mut self) {
        self.file = None;
    }

    /// Takes every page's fault now, if the kernel can (5.14 and later), and not at its first store.
    pub fn prefault(&self) {
        let _ = self.mapping.advise(memmap2::Advice::PopulateWrite);
    }

    /// The first byte.
    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.mapping.as_mut_ptr()
    }
}

fn map(file: &File, offset: u64, len: usize, reserved: usize) -> io::Result<MmapRaw> {
    reserve(file, offset..offset.saturating_add(reserved.max(1) as u64))?;
    MmapOptions::new().offset(offset).len(len.max(1)).map_raw(file)
}

fn reserve(file: &File, Range { start, end }: Range<u64>) -> io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a live `rlimit`.
    check(unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) })?;
    // Going past this limit is a signal, not an error.
    if end > limit.rlim_cur {
        return Err(io::Error::other("`ulimit -f` is too low"));
    }
    // SAFETY: the call takes no pointer.
    let allocate =
        || unsafe { libc::fallocate(file.as_raw_fd(), 0, start as _, (end - start) as _) };
    while let Err(cause) = check(allocate()) {
        if cause.kind() != io::ErrorKind::Interrupted {
            return Err(cause);
        }
    }
    Ok(())
}
