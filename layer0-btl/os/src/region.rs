//! Memory that several processes map.
//!
//! A region is a file with no name (a memfd), so however the job ends there is nothing to clean up.
//! Peers open it through its creator's entry in `/proc` (`region/file.rs`), or from another container
//! by asking for it (`region/server.rs`). Other users can do neither.

mod file;
mod server;

use memmap2::MmapRaw;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// A page-aligned mapping that starts out as zeros. Its pages are reserved, so touching one cannot
/// raise SIGBUS.
pub struct SharedRegion {
    mapping: MmapRaw,
    creator: Option<file::Creator>,
}

impl SharedRegion {
    /// The first byte. The pointer is good while `self` lives.
    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.mapping.as_mut_ptr()
    }
}

/// What a peer needs in order to map a region: plain bytes, good while the creator keeps it open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct RegionKey {
    pid: u32,
    descriptor: i32,
    inode: u64,
    /// The name of the socket that hands it out, or 0 if it is opened through `/proc`.
    server: u64,
    secret: u64,
}

impl RegionKey {
    /// The creator, as its own PID namespace numbers it.
    pub fn pid(&self) -> u32 {
        self.pid
    }
}
