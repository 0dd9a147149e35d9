//! Byte-range locks: for atomic mode, and to make a network file system's caches agree.
//!
//! Linux's NFS client widens a write to the whole page that it has cached, unless a range of the file
//! is locked (`nfs_can_extend_write`). So two hosts that write different bytes of one page could undo
//! each other. Taking a lock also drops stale pages, and lifting it sends the written bytes to the
//! server. So on such a file system every access holds a lock.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::Path;

use super::{Disk, counted, despite_signals, failure};
use crate::abi::*;
use crate::base::error::Result;
use crate::services::file::Direction;

/// NFS, then SMB in its three spellings, as `statfs(2)` names them.
const INCOHERENT_FILE_SYSTEMS: [u32; 4] = [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42];
/// ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs, on which a system call is cheap.
const LOCAL_FILE_SYSTEMS: [u32; 7] =
    [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0x0102_1994, 0x794c_7630];

fn file_system(file: &File) -> Option<u32> {
    let mut facts = MaybeUninit::<libc::statfs>::uninit();
    // SAFETY: the kernel fills the struct if it succeeds, and only then is it read.
    unsafe {
        (libc::fstatfs(file.as_raw_fd(), facts.as_mut_ptr()) == 0)
            .then(|| facts.assume_init().f_type as u32)
    }
}

pub(super) fn is_incoherent(file: &File) -> bool {
    file_system(file).is_some_and(|kind| INCOHERENT_FILE_SYSTEMS.contains(&kind))
}

pub(super) fn is_local(file: &File) -> bool {
    file_system(file).is_some_and(|kind| LOCAL_FILE_SYSTEMS.contains(&kind))
}

/// Asks the server for the size and the times of a file or folder, in place of those in the cache.
pub(super) fn refresh_attributes(file: &File) {
    let flags = libc::AT_EMPTY_PATH | libc::AT_STATX_FORCE_SYNC;
    let (wanted, mut facts) = (libc::STATX_BASIC_STATS, MaybeUninit::<libc::statx>::uninit());
    // SAFETY: the name is a C string, and the kernel writes only to the struct.
    unsafe { libc::statx(file.as_raw_fd(), c"".as_ptr(), flags, wanted, facts.as_mut_ptr()) };
}

/// Opens a file, even if this host remembers from a moment ago that there was none of that name.
pub(super) fn open(options: &OpenOptions, path: &Path) -> io::Result<File> {
    let open = || glass_os::above_stdio(|| options.open(path));
    let missing = match open() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => cause,
        outcome => return outcome,
    };
    let folder = File::open(Path::new(".").join(path).with_file_name("."));
    let Some(folder) = folder.ok().filter(is_incoherent) else { return Err(missing) };
    refresh_attributes(&folder);
    open()
}

impl Disk {
    /// Runs `work`, which reads or writes among `bytes`, so that no host's cache can undo it.
    pub fn coherently<T>(
        &self,
        bytes: Range<u64>,
        direction: Direction,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.is_incoherent { self.locked(bytes, direction, work) } else { work() }
    }

    /// Runs `work` under a lock on `bytes`. It must not wait for another rank: that one may be
    /// asleep here, where it answers no message.
    pub fn locked<T>(
        &self,
        bytes: Range<u64>,
        direction: Direction,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // To the kernel, a length of 0 means the rest of the file.
        if bytes.is_empty() {
            return work();
        }
        let kind = if direction == Direction::Write { libc::F_WRLCK } else { libc::F_RDLCK };
        self.set_lock(kind, &bytes)?;
        let (outcome, unlocked) = (work(), self.set_lock(libc::F_UNLCK, &bytes));
        outcome.and_then(|answer| unlocked.map(|()| answer))
    }

    /// The lock belongs to this descriptor, so closing another of the same file does not lift it.
    fn set_lock(&self, kind: c_int, bytes: &Range<u64>) -> Result {
        let lock = libc::flock {
            l_type: kind as _,
            l_whence: libc::SEEK_SET as _,
            l_start: bytes.start as i64,
            l_len: (bytes.end - bytes.start) as i64,
            l_pid: 0,
        };
        // SAFETY: the pointer is to a live `flock`.
        let set = || unsafe { libc::fcntl(self.descriptor(), libc::F_OFD_SETLKW, &lock) };
        let outcome = despite_signals(|| counted(set() as isize));
        outcome.map(drop).map_err(failure("lock", &self.path))
    }
}
