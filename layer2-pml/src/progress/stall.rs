//! Hooks at the moment when a rank falls asleep, for whoever looks for deadlocks.

use glass_btl::Sleep;
use glass_os::Instant;

use super::Progress;

/// A rank has just looked at everything, found nothing to do, and is about to sleep.
#[derive(Clone, Copy, Debug)]
pub struct Stall {
    /// When this wait last saw anything move. Each stall has its own.
    pub since: Instant,
    /// A timer, a socket that is no transport's, or the like may end the wait without any peer.
    pub may_end_alone: bool,
    /// The wait is [`Progress::launcher_barrier`].
    pub is_in_launcher_barrier: bool,
    /// Other threads are allowed to call MPI meanwhile, or the progress thread is in a callback.
    pub is_shared_by_threads: bool,
}

pub(super) type Hook = Box<dyn Fn(Stall, &mut Sleep)>;

impl Progress {
    /// Calls `hook` before each sleep, to which it may add reasons to wake.
    pub fn watch_stalls(&self, hook: impl Fn(Stall, &mut Sleep) + 'static) {
        self.stall_hooks.borrow_mut().push(Box::new(hook));
    }

    /// Adds the waiter's own reasons to wake, and then the hooks'.
    pub(super) fn arm_the_rest(&self, sleep: &mut Sleep, arm: &dyn Fn(&mut Sleep), since: Instant) {
        let of_transports = sleep.descriptors();
        arm(sleep);
        if !self.pollers.borrow().is_empty() {
            self.arm_pollers(sleep);
        }
        let is_waiting_outside = !self.outside.alarms.borrow().is_empty();
        if is_waiting_outside {
            self.arm_outside(sleep);
        }
        let is_in_launcher_barrier = self.outside.is_in_launcher_barrier.get();
        let has_own_reasons = sleep.descriptors() > of_transports && !is_in_launcher_barrier;
        let stall = Stall {
            since,
            may_end_alone: has_own_reasons || sleep.is_limited() || is_waiting_outside,
            is_in_launcher_barrier,
            is_shared_by_threads: self.threads.get().is_some_and(|it| it.may_another_act()),
        };
        self.stall_hooks.borrow().iter().for_each(|hook| hook(stall, sleep));
    }
}
