//! Sleeping in the kernel until any of several things happens.

use std::time::Duration;

use crate::Descriptor;
use crate::poll::{Interest, poll};

/// The reasons to wake up, collected from each BTL before a rank sleeps.
#[derive(Default)]
pub struct Sleep {
    descriptors: Vec<Interest>,
    limit: Option<Duration>,
    next_look: Option<Duration>,
}

impl Sleep {
    /// Wake when `descriptor` has something to read.
    pub fn until_readable(&mut self, descriptor: Descriptor) {
        self.descriptors.push(Interest::new(descriptor, true));
    }

    /// Wake when `descriptor` has room to write.
    pub fn until_writable(&mut self, descriptor: Descriptor) {
        self.descriptors.push(Interest::new(descriptor, false));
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
        let limit = self.longest();
        poll(&mut self.descriptors, limit)
    }

    /// Each descriptor that can end it, and whether it waits to read from that one or to write.
    pub fn reasons(&self) -> impl Iterator<Item = (Descriptor, bool)> {
        self.descriptors.iter().map(Interest::parts)
    }

    /// How long it may last.
    pub fn longest(&self) -> Option<Duration> {
        self.limit.into_iter().chain(self.next_look).min()
    }

    /// Has `descriptor` something to read at this moment?
    pub fn is_readable(descriptor: Descriptor) -> bool {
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
