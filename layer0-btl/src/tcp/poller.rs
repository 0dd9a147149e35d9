//! Asking the kernel which of many sockets are readable, in one call: epoll.

use std::io;
use std::os::fd::{AsRawFd, RawFd};

use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags, EpollTimeout};
use socket2::Socket;

/// A set of sockets, each with a key.
pub(super) struct Poller(Epoll);

impl Poller {
    pub fn new() -> io::Result<Poller> {
        Ok(Poller(glass_os::above_stdio(|| Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC))?))
    }

    pub fn add(&self, socket: &Socket, key: usize) -> io::Result<()> {
        Ok(self.0.add(socket, EpollEvent::new(EpollFlags::EPOLLIN, key as u64))?)
    }

    /// Closing is not enough, since a forked child may hold the socket open.
    pub fn remove(&self, socket: &Socket) {
        // It fails only for a socket that is not in the set.
        let _ = self.0.delete(socket);
    }

    /// The keys of readable sockets. It does not wait.
    pub fn readable(&self) -> impl Iterator<Item = usize> + use<> {
        let mut events = [EpollEvent::empty(); 64];
        let count = self.0.wait(&mut events, EpollTimeout::ZERO).unwrap_or(0);
        events.into_iter().take(count).map(|event| event.data() as usize)
    }

    /// It is readable when any of the sockets is.
    pub fn descriptor(&self) -> RawFd {
        self.0.0.as_raw_fd()
    }
}
