//! The file behind a region: making it, opening a peer's, and giving it memory.

use std::fs::{self, File, Metadata};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};

use super::server::{self, Server};
use super::{RegionKey, SharedRegion};
use crate::namespace::is_in_own_container;
use crate::{above_stdio, check};

/// What the creator of a region holds, so that its key works.
pub(super) struct Creator {
    #[cfg_attr(not(test), expect(dead_code, reason = "holding it keeps it open"))]
    pub file: Arc<File>,
    _server: Option<Arc<Server>>,
}

impl RegionKey {
    /// Reserves these bytes of the region, for a mapping that was [left partly unreserved](SharedRegion::attach_start).
    pub fn reserve(&self, bytes: Range<u64>) -> io::Result<()> {
        reserve(&self.open()?, bytes)
    }

    /// `NotFound` means that the creator has closed the region, or has ended.
    fn open(&self) -> io::Result<File> {
        let file = if self.server == 0 { self.open_in_proc() } else { server::request(self) }?;
        if self.is_for(&file.metadata()?) { Ok(file) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    /// Process ids and descriptors are used again, so they may lead to another file by now.
    pub(super) fn is_for(&self, file: &Metadata) -> bool {
        file.is_file() && file.ino() == self.inode
    }

    /// The kernel allows this to the same user only.
    fn open_in_proc(&self) -> io::Result<File> {
        let process = format!("/proc/{}", self.pid);
        self.open_in(&process).or_else(|cause| {
            // A main thread that has exited shows no descriptors, but the other threads do.
            let threads = fs::read_dir(format!("{process}/task")).into_iter().flatten().flatten();
            let threads = Vec::from_iter(threads.map(|it| it.path().display().to_string()));
            let mut opened = threads.iter().map(|thread| self.open_in(thread));
            let is_gone = |cause: &io::Error| cause.kind() == io::ErrorKind::NotFound;
            opened.find(|it| !it.as_ref().is_err_and(is_gone)).unwrap_or(Err(cause))
        })
    }

    fn open_in(&self, thread: &str) -> io::Result<File> {
        let path = format!("{thread}/fd/{}", self.descriptor);
        // Look first: opening some other file, such as a terminal, could have effects.
        let opened = fs::metadata(&path).and_then(|file| match self.is_for(&file) {
            true => above_stdio(|| File::options().read(true).write(true).open(&path)),
            false => Err(io::ErrorKind::NotFound.into()),
        });
        opened.map_err(|cause| {
            // The entry of a thread that is ending belongs to root, from when its memory is gone.
            let has_ended =
                || fs::read(format!("{thread}/statm")).map_or(true, |it| it.starts_with(b"0 "));
            let is_refused = cause.kind() == io::ErrorKind::PermissionDenied;
            if is_refused && has_ended() { io::ErrorKind::NotFound.into() } else { cause }
        })
    }
}

impl SharedRegion {
    /// A new region of `len` bytes, and the key to give to peers.
    pub fn create(len: usize) -> io::Result<(SharedRegion, RegionKey)> {
        SharedRegion::create_start(len, len)
    }

    /// [`SharedRegion::create`], but only the first bytes are `reserved`. The rest take no memory, and
    /// must not be touched before someone's [`RegionKey::reserve`].
    pub fn create_start(len: usize, reserved: usize) -> io::Result<(SharedRegion, RegionKey)> {
        // SAFETY: the name is a C string, and nobody else owns the descriptor that comes back.
        let file = Arc::new(above_stdio(|| unsafe {
            check(libc::memfd_create(c"glassmpi".as_ptr(), libc::MFD_CLOEXEC))
                .map(|descriptor| File::from_raw_fd(descriptor))
        })?);
        let mapping = map(&file, 0, len, reserved)?;
        let (pid, descriptor, inode) =
            (std::process::id(), file.as_raw_fd(), file.metadata()?.ino());
        let mut key = RegionKey { pid, descriptor, inode, server: 0, secret: 0 };
        let _server = is_in_own_container().then(|| Server::offer(&file, &mut key)).transpose()?;
        Ok((SharedRegion { mapping, creator: Some(Creator { file, _server }) }, key))
    }

    /// Maps `len` bytes of a region, from a page boundary. The region grows if they lie past its end.
    pub fn attach(key: &RegionKey, offset: u64, len: usize) -> io::Result<SharedRegion> {
        SharedRegion::attach_start(key, offset, len, len)
    }

    /// [`SharedRegion::attach`], but only the first bytes are `reserved`, as in [`SharedRegion::create_start`].
    pub fn attach_start(
        key: &RegionKey,
        offset: u64,
        len: usize,
        reserved: usize,
    ) -> io::Result<SharedRegion> {
        Ok(SharedRegion { mapping: map(&key.open()?, offset, len, reserved)?, creator: None })
    }

    /// Gives the creator's descriptor back once every peer has attached. The key stops working.
    pub fn close_to_newcomers(&mut self) {
        self.creator = None;
    }

    /// Takes every page's fault now, if the kernel can (5.14 and later), and not at its first store.
    pub fn prefault(&self) {
        let _ = self.mapping.advise(memmap2::Advice::PopulateWrite);
    }

    /// Gives these pages back to the kernel, though the region lives on in other mappings.
    pub fn discard(self) {
        // SAFETY: the pages become zeros, and this mapping of them ends here.
        let _ = unsafe { self.mapping.unchecked_advise(memmap2::UncheckedAdvice::Remove) };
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
