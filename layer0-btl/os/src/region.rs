//! Memory that several processes map.
//!
//! A region is a file with no name (a memfd), so however the job ends there is nothing to clean up.
//! Peers open it through its creator's entry in `/proc` (`region/file.rs`), or from another container
//! by asking for it (`region/server.rs`). Other users can do neither.

mod file;
mod server;

use memmap2::MmapRaw;

pub use self::file::RegionKey;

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
