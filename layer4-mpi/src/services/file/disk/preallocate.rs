//! Reserving space for a file, on file systems that can do it and on those that cannot.

use glass_pml::Buffer;

use super::{Disk, counted, despite_signals, failure};
use crate::base::error::Result;
use crate::services::file::Direction;

const ZEROS_AT_ONCE: u64 = 1 << 20;

impl Disk {
    /// `posix_fallocate` will not do: its stand-in for `fallocate` reads, which a write-only file forbids.
    pub fn preallocate(&self, size: u64) -> Result {
        if size == 0 {
            return Ok(());
        }
        self.has_unsynced_changes.set(true);
        // SAFETY: the call takes no pointer.
        let reserve = || unsafe { libc::fallocate(self.descriptor(), 0, 0, size as i64) };
        match despite_signals(|| counted(reserve() as isize)) {
            Err(cause) if matches!(cause.raw_os_error(), Some(libc::EOPNOTSUPP | libc::ENOSYS)) => {
                self.coherently(0..size, Direction::Write, || self.fill_holes(size))
            }
            outcome => outcome.map(drop).map_err(failure("reserve space for", &self.path)),
        }
    }

    /// Writes zeros wherever the first `size` bytes have no space: in holes, and past the end.
    fn fill_holes(&self, size: u64) -> Result {
        let zeros = Buffer::from_bytes(&vec![0; ZEROS_AT_ONCE as usize]);
        let mut at = 0;
        while at < size {
            let start = self.seek(at, libc::SEEK_HOLE)?.unwrap_or(at);
            at = self.seek(start, libc::SEEK_DATA)?.map_or(size, |data| data.min(size));
            for offset in (start..at).step_by(ZEROS_AT_ONCE as usize) {
                let len = ZEROS_AT_ONCE.min(at - offset) as usize;
                self.write(offset, &zeros.slice(0..len), &mut 0)?;
            }
        }
        Ok(())
    }

    /// Where the next hole or the next data is, unless the file ends first.
    fn seek(&self, from: u64, what: libc::c_int) -> Result<Option<u64>> {
        // SAFETY: the call takes no pointer.
        match counted(unsafe { libc::lseek(self.descriptor(), from as i64, what) } as isize) {
            Err(cause) if cause.raw_os_error() == Some(libc::ENXIO) => Ok(None),
            found => found.map(|at| Some(at as u64)).map_err(failure("find holes in", &self.path)),
        }
    }
}
