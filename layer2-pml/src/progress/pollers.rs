//! Work that comes through shared memory, and so must be looked for at every step.

use std::rc::Weak;

use glass_btl::Sleep;

use super::Progress;

/// Is polled at each step, and once more before a sleep. A peer that gives it work must follow
/// that with [`Pml::wake`](crate::Pml::wake).
pub trait Poller {
    /// Does what can be done now. It must not wait, or call the program. Did anything move?
    fn poll(&self) -> bool;

    /// Is asked after each poll. If it is, there is no other until it is added again.
    fn is_finished(&self) -> bool;

    /// The rank is about to sleep: has `sleep` end when there is work that no peer will announce.
    fn arm(&self, sleep: &mut Sleep);
}

impl Progress {
    /// Polls `poller` until it is finished or dropped.
    pub fn add_poller(&self, poller: Weak<dyn Poller>) {
        self.pollers.borrow_mut().push(poller);
    }

    /// Stops polling `poller`, if it is being polled.
    pub fn remove_poller(&self, poller: &dyn Poller) {
        self.pollers.borrow_mut().retain(|it| !std::ptr::addr_eq(it.as_ptr(), poller));
    }

    #[inline(never)]
    pub(super) fn run_pollers(&self) -> bool {
        let mut moved = false;
        self.pollers.borrow_mut().retain(|poller| {
            poller.upgrade().is_some_and(|poller| {
                moved |= poller.poll();
                !poller.is_finished()
            })
        });
        moved
    }

    pub(super) fn arm_pollers(&self, sleep: &mut Sleep) {
        self.pollers.borrow().iter().filter_map(Weak::upgrade).for_each(|it| it.arm(sleep));
    }
}
