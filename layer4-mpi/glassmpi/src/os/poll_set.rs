//! One turn of a poll loop: say what to wait for, wait, and ask what happened.

use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::time::Instant;

use nix::errno::Errno;

#[derive(Default)]
pub struct PollSet {
    descriptors: Vec<libc::pollfd>,
    deadline: Option<Instant>,
}

impl PollSet {
    pub fn read(&mut self, descriptor: impl AsFd) {
        self.add(descriptor.as_fd().as_raw_fd(), libc::POLLIN);
    }

    pub fn write(&mut self, descriptor: impl AsFd) {
        self.add(descriptor.as_fd().as_raw_fd(), libc::POLLOUT);
    }

    fn add(&mut self, fd: RawFd, events: i16) {
        self.descriptors.push(libc::pollfd { fd, events, revents: 0 });
    }

    /// Wake at this time at the latest.
    pub fn until(&mut self, deadline: Option<Instant>) {
        self.deadline = self.deadline.into_iter().chain(deadline).min();
    }

    /// Sleeps in the kernel. Afterwards only the descriptors that are ready remain.
    pub fn wait(&mut self) -> nix::Result<()> {
        let timeout = self.deadline.map_or(-1, |deadline| {
            let left = deadline.saturating_duration_since(Instant::now());
            left.as_micros().div_ceil(1000).try_into().unwrap_or(i32::MAX)
        });
        let (list, count) = (self.descriptors.as_mut_ptr(), self.descriptors.len());
        // SAFETY: the pointer and the count describe the vector.
        match Errno::result(unsafe { libc::poll(list, count as libc::nfds_t, timeout) }) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(cause) => return Err(cause),
        }
        self.descriptors.retain(|descriptor| descriptor.revents != 0);
        self.descriptors.sort_unstable_by_key(|descriptor| descriptor.fd);
        Ok(())
    }

    /// Will a read or a write, whichever was watched for, return at once?
    pub fn is_ready(&self, descriptor: impl AsFd) -> bool {
        let wanted = descriptor.as_fd().as_raw_fd();
        self.descriptors.binary_search_by_key(&wanted, |descriptor| descriptor.fd).is_ok()
    }

    /// Would a short write return at once?
    pub fn has_room(descriptor: impl AsFd) -> bool {
        let mut watch = PollSet::default();
        watch.write(&descriptor);
        watch.until(Some(Instant::now()));
        watch.wait().is_ok() && watch.is_ready(descriptor)
    }
}
