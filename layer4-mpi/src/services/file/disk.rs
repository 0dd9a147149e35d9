//! The system calls, and the error class of each way in which they fail.
#![allow(unsafe_code)]

mod coherence;
mod preallocate;

use std::cell::Cell;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use glass_pml::Buffer;

use crate::abi::*;
use crate::base::error::{Error, Result, require};

/// This rank's descriptor of a file. It has no position: every transfer names its offset.
pub struct Disk {
    file: fs::File,
    pub path: PathBuf,
    /// Not a device, so its size says where it ends.
    pub is_regular: bool,
    /// On this host's own disk or memory, so a system call costs little beside its copy.
    pub is_local: bool,
    /// Has each host a cache of the file, which nothing keeps in step with the others?
    is_incoherent: bool,
    has_unsynced_changes: Cell<bool>,
}

impl Disk {
    /// `flags` and `permissions` are those of open(2).
    pub fn open(path: &Path, flags: c_int, permissions: u32) -> Result<Disk> {
        let mut options = OpenOptions::new();
        options
            .read(flags & libc::O_ACCMODE != libc::O_WRONLY)
            .write(flags & libc::O_ACCMODE != libc::O_RDONLY)
            // Opening a pipe would otherwise wait for its other end.
            .custom_flags(flags | libc::O_NONBLOCK)
            .mode(permissions);
        let file = coherence::open(&options, path).map_err(failure("open", path))?;
        let kind = file.metadata().map_err(failure("open", path))?.file_type();
        let why = format_args!("{path:?} is a folder or a pipe; name a file");
        require(!kind.is_dir() && !kind.is_fifo(), MPI_ERR_BAD_FILE, why)?;
        Ok(Disk {
            is_regular: kind.is_file(),
            is_local: coherence::is_local(&file),
            is_incoherent: kind.is_file() && coherence::is_incoherent(&file),
            file,
            path: path.into(),
            has_unsynced_changes: Cell::new(false),
        })
    }

    pub fn size(&self) -> Result<u64> {
        if self.is_incoherent {
            coherence::refresh_attributes(&self.file);
        }
        Ok(self.file.metadata().map_err(failure("measure", &self.path))?.len())
    }

    pub fn set_size(&self, size: u64) -> Result {
        self.has_unsynced_changes.set(true);
        self.file.set_len(size).map_err(failure("resize", &self.path))
    }

    /// A network file system may say only now that an earlier write did not fit.
    pub fn sync(&self) -> Result {
        if self.has_unsynced_changes.take() && self.is_regular {
            self.file.sync_data().map_err(failure("write", &self.path))?;
        }
        Ok(())
    }

    /// Fills contiguous memory from `offset`. Only the end of the file makes the count fall short.
    pub fn read(&self, offset: u64, into: &Buffer) -> Result<usize> {
        let (start, mut done) = (into.contiguous().expect("the caller stages gaps"), 0);
        while done < into.len() {
            let (left, at) = (into.len() - done, (offset + done as u64) as i64);
            // SAFETY: a contiguous buffer that is read into is writable for its length.
            let read =
                || unsafe { libc::pread(self.descriptor(), start.add(done).cast(), left, at) };
            match despite_signals(|| counted(read())).map_err(failure("read", &self.path))? {
                0 => break,
                count => done += count,
            }
        }
        Ok(done)
    }

    /// Writes all of some contiguous memory, or fails. Adds the bytes that got there to `written`.
    pub fn write(&self, offset: u64, data: &Buffer, written: &mut usize) -> Result {
        self.has_unsynced_changes.set(true);
        let (start, mut done) = (data.contiguous().expect("the caller stages gaps"), 0);
        // The kernel may take only a part, and gives its reason when it is offered the rest.
        while done < data.len() {
            let (left, at) = (data.len() - done, (offset + done as u64) as i64);
            // SAFETY: a contiguous buffer is readable for its length.
            let write = || match unsafe {
                libc::pwrite(self.descriptor(), start.add(done).cast(), left, at)
            } {
                0 => Err(ErrorKind::WriteZero.into()),
                count => counted(count),
            };
            let count = despite_signals(write).map_err(failure("write", &self.path))?;
            done += count;
            *written += count;
        }
        Ok(())
    }

    fn descriptor(&self) -> c_int {
        self.file.as_raw_fd()
    }
}

/// `MPI_File_delete`.
pub fn delete(path: &Path) -> Result {
    fs::remove_file(path).map_err(failure("delete", path))
}

fn counted(result: isize) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| io::Error::last_os_error())
}

fn despite_signals<T>(call: impl Fn() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

pub fn failure(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| {
        let (class, fix) = match cause.raw_os_error().unwrap_or_default() {
            libc::ENOENT => (MPI_ERR_NO_SUCH_FILE, "; check the name, and each rank's folder"),
            libc::EEXIST => (MPI_ERR_FILE_EXISTS, "; delete it, or leave out MPI_MODE_EXCL"),
            libc::EACCES | libc::EPERM => (MPI_ERR_ACCESS, "; check its permissions"),
            libc::EROFS => (MPI_ERR_READ_ONLY, "; use another file system"),
            libc::ENOSPC => (MPI_ERR_NO_SPACE, "; free some space"),
            libc::EDQUOT => (MPI_ERR_QUOTA, "; free some space"),
            libc::EFBIG => (MPI_ERR_IO, "; check the offset, and `ulimit -f`"),
            libc::ENOLCK => (MPI_ERR_IO, "; start the server's lock daemon, or mount with nolock"),
            libc::EBUSY | libc::ETXTBSY => (MPI_ERR_FILE_IN_USE, ""),
            libc::EFAULT => (MPI_ERR_BUFFER, "; check buf and count"),
            libc::ENAMETOOLONG | libc::ENOTDIR | libc::EISDIR | libc::ELOOP | libc::ENXIO => {
                (MPI_ERR_BAD_FILE, "; check the name")
            }
            _ => (MPI_ERR_IO, ""),
        };
        Error::new(class, format_args!("cannot {verb} {path:?}: {cause}{fix}"))
    }
}
