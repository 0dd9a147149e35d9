//! Asking the kernel which of many sockets are ready, in one call: epoll.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use crate::check;

const BATCH: usize = 64;

/// A set of sockets. Its own descriptor is readable when any of them is.
pub struct Poller(OwnedFd);

impl Poller {
    /// An empty set.
    pub fn new() -> io::Result<Poller> {
        // SAFETY: the call takes no pointer, and nobody else owns the descriptor that it returns.
        Ok(Poller(unsafe {
            OwnedFd::from_raw_fd(check(libc::epoll_create1(libc::EPOLL_CLOEXEC))?)
        }))
    }

    /// From now on, reports `token` while `socket` is readable.
    pub fn add(&self, socket: RawFd, token: usize) -> io::Result<()> {
        self.control(libc::EPOLL_CTL_ADD, socket, token)
    }

    /// Closing is not enough, since a forked child may hold the socket open.
    pub fn remove(&self, socket: RawFd) -> io::Result<()> {
        self.control(libc::EPOLL_CTL_DEL, socket, 0)
    }

    fn control(&self, operation: i32, socket: RawFd, token: usize) -> io::Result<()> {
        let mut event = libc::epoll_event { events: libc::EPOLLIN as u32, u64: token as u64 };
        // SAFETY: the event outlives the call.
        check(unsafe { libc::epoll_ctl(self.0.as_raw_fd(), operation, socket, &mut event) })
            .map(drop)
    }

    /// The tokens of readable sockets. It does not wait.
    pub fn readable(&self) -> impl Iterator<Item = usize> + use<> {
        let mut events = [libc::epoll_event { events: 0, u64: 0 }; BATCH];
        // SAFETY: the kernel writes at most `BATCH` events.
        let count =
            unsafe { libc::epoll_wait(self.0.as_raw_fd(), events.as_mut_ptr(), BATCH as _, 0) };
        events.into_iter().take(count.max(0) as usize).map(|event| event.u64 as usize)
    }
}

impl AsRawFd for Poller {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
