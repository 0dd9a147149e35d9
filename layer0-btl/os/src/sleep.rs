//! Sleeping in the kernel until any of several things happens.

use std::os::fd::RawFd;
use std::ptr;
use std::time::Duration;

/// The reasons to wake up, collected from each BTL before a rank sleeps.
#[derive(Default)]
pub struct Sleep {
    descriptors: Vec<libc::pollfd>,
    limit: Option<Duration>,
    next_look: Option<Duration>,
}

impl Sleep {
    /// Wake when `descriptor` has something to read.
    pub fn until_readable(&mut self, descriptor: RawFd) {
        self.descriptors.push(libc::pollfd { fd: descriptor, events: libc::POLLIN, revents: 0 });
    }

    /// Wake when `descriptor` has room to write.
    pub fn until_writable(&mut self, descriptor: RawFd) {
        self.descriptors.push(libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 });
    }

    /// Wake after `limit` at the latest.
    pub fn at_most(&mut self, limit: Duration) {
        self.limit = Some(self.limit.map_or(limit, |earlier| earlier.min(limit)));
    }

    /// Wake after `time` for a routine check. It brings no message, so it [limits](Sleep::is_limited)
    /// nothing, and a deadlock is still one.
    pub fn look_again_after(&mut self, time: Duration) {
        self.next_look = self.next_look.into_iter().chain([time]).min();
    }

    /// Do not sleep at all: there is work already.
    pub fn cancel(&mut self) {
        self.at_most(Duration::ZERO);
    }

    /// Has anyone [cancelled](Sleep::cancel) it?
    pub fn is_cancelled(&self) -> bool {
        self.limit == Some(Duration::ZERO)
    }

    /// Will it end by itself?
    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    /// How many descriptors can end it.
    pub fn descriptors(&self) -> usize {
        self.descriptors.len()
    }

    /// Sleeps. Returns whether a descriptor, rather than the time limit or a signal, ended it.
    pub fn until_woken(mut self) -> bool {
        let limit = self.longest().map(|limit| libc::timespec {
            tv_sec: limit.as_secs() as _,
            tv_nsec: limit.subsec_nanos().into(),
        });
        let limit = limit.as_ref().map_or(ptr::null(), ptr::from_ref);
        let count = self.descriptors.len() as _;
        // SAFETY: the array has `count` entries, and the limit is null or outlives the call.
        unsafe { libc::ppoll(self.descriptors.as_mut_ptr(), count, limit, ptr::null()) > 0 }
    }

    /// Each descriptor that can end it, and whether it waits to read from that one or to write.
    pub fn reasons(&self) -> impl Iterator<Item = (RawFd, bool)> {
        self.descriptors.iter().map(|wish| (wish.fd, wish.events == libc::POLLIN))
    }

    /// How long it may last.
    pub fn longest(&self) -> Option<Duration> {
        self.limit.into_iter().chain(self.next_look).min()
    }

    /// Has `descriptor` something to read at this moment?
    pub fn is_readable(descriptor: RawFd) -> bool {
        let mut glance = Sleep::default();
        glance.until_readable(descriptor);
        glance.cancel();
        glance.until_woken()
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    /// A loaded component that wraps `tcp` must still wake to notice a silent network.
    #[test]
    fn a_routine_check_is_among_the_reasons_that_a_component_passes_on() {
        let mut sleep = Sleep::default();
        sleep.look_again_after(Duration::from_secs(6));
        assert_eq!(sleep.longest(), Some(Duration::from_secs(6)));
    }
}
