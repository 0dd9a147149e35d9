//! The connection between a rank and its launcher.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use socket2::Socket;

use crate::{Descriptor, above_stdio, check, copy_socket};

/// A blocking stream. Writing to it never raises SIGPIPE, which belongs to the program.
pub struct LauncherSocket(Socket);

impl LauncherSocket {
    /// Takes up a socket that the launcher left open, and keeps it from this process's children.
    pub fn inherit(descriptor: Descriptor) -> io::Result<LauncherSocket> {
        // SAFETY: the call takes no pointer, and fails on a descriptor that is not open.
        check(unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) })?;
        copy_socket(descriptor).map(LauncherSocket)
    }

    /// Two that are connected to each other.
    pub fn pair() -> io::Result<[LauncherSocket; 2]> {
        let ends = <[UnixStream; 2]>::from(above_stdio(UnixStream::pair)?);
        Ok(ends.map(|end| LauncherSocket(end.into())))
    }

    /// Starts a launcher, with the other end as its standard input. In a process group of its own, it
    /// outlives a Ctrl-C that this process catches.
    pub fn to_child(launcher: &mut Command) -> io::Result<(LauncherSocket, Child)> {
        let [ours, theirs] = LauncherSocket::pair()?;
        Ok((ours, launcher.process_group(0).stdin(OwnedFd::from(theirs.0)).spawn()?))
    }

    /// What to sleep on.
    pub fn descriptor(&self) -> Descriptor {
        self.0.as_raw_fd()
    }

    /// Lets the other end read to the end of the stream, even if a forked child holds this one.
    pub fn stop_writing(&self) {
        // It fails only if the other end has gone already.
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

impl Read for &LauncherSocket {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(into)
    }
}

impl Read for LauncherSocket {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into)
    }
}

impl Write for &LauncherSocket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send_with_flags(bytes, libc::MSG_NOSIGNAL)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
