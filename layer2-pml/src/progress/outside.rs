//! Waiting for something that no transport knows of, such as a component's own socket or timer.

use std::cell::RefCell;
use std::rc::Rc;

use glass_btl::Sleep;
use slab::Slab;

use super::Progress;

/// For each such wait, the function that adds its reasons to a sleep.
pub(super) type Alarms = RefCell<Slab<Rc<dyn Fn(&mut Sleep)>>>;

/// Takes an alarm off the list when its wait ends.
struct Alarm<'a>(&'a Alarms, usize);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        let _arm = self.0.borrow_mut().remove(self.1);
    }
}

impl Progress {
    /// Waits until `seen`, which is asked at every step. Whenever the rank is about to sleep
    /// meanwhile, `arm` says what must wake it.
    pub async fn until_outside(
        &self,
        seen: impl FnMut() -> bool,
        arm: impl Fn(&mut Sleep) + 'static,
    ) {
        let _alarm = Alarm(&self.alarms, self.alarms.borrow_mut().insert(Rc::new(arm)));
        // A thread that is asleep already has not heard of it.
        self.wake_other_threads();
        self.until_shared(seen).await;
    }

    /// Is a future in [`Progress::until_outside`]? Then the rank may go on without any message.
    pub(super) fn is_waiting_outside(&self) -> bool {
        !self.alarms.borrow().is_empty()
    }

    /// Adds the reasons of every future in [`Progress::until_outside`] to `sleep`.
    #[doc(hidden)]
    pub fn arm_outside(&self, sleep: &mut Sleep) {
        self.alarms.borrow().iter().for_each(|(_, arm)| arm(sleep));
    }
}
