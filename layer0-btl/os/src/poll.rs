//! The system call in which a rank sleeps.

use std::ptr;
use std::time::Duration;

use crate::Descriptor;

/// A descriptor, and whether to wait until it is readable or writable.
#[repr(transparent)]
pub struct Interest(libc::pollfd);

impl Interest {
    pub fn new(fd: Descriptor, is_to_read: bool) -> Interest {
        let events = if is_to_read { libc::POLLIN } else { libc::POLLOUT };
        Interest(libc::pollfd { fd, events, revents: 0 })
    }

    pub fn parts(&self) -> (Descriptor, bool) {
        (self.0.fd, self.0.events == libc::POLLIN)
    }
}

/// Did one of them become ready, before the time was up or a signal came?
pub fn poll(interests: &mut [Interest], limit: Option<Duration>) -> bool {
    let limit = limit.map(|limit| libc::timespec {
        tv_sec: limit.as_secs() as _,
        tv_nsec: limit.subsec_nanos().into(),
    });
    let limit = limit.as_ref().map_or(ptr::null(), ptr::from_ref);
    let count = interests.len() as _;
    // SAFETY: the array has `count` `pollfd`s, and the limit is null or outlives the call.
    unsafe { libc::ppoll(interests.as_mut_ptr().cast(), count, limit, ptr::null()) > 0 }
}
