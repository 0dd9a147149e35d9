//! Waiting for something that no transport knows of: a component's own socket, a timer, the launcher.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glass_btl::{Error, Result, Sleep};
use slab::Slab;

use super::Progress;

/// For each such wait, the function that adds its reasons to a sleep.
type Alarms = RefCell<Slab<Rc<dyn Fn(&mut Sleep)>>>;

#[derive(Default)]
pub(super) struct Outside {
    pub alarms: Alarms,
    pub is_in_launcher_barrier: Cell<bool>,
}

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
        let alarms = &self.outside.alarms;
        let _alarm = Alarm(alarms, alarms.borrow_mut().insert(Rc::new(arm)));
        self.until_shared(seen).await;
    }

    /// Adds the reasons of every future in [`Progress::until_outside`] to `sleep`.
    pub fn arm_outside(&self, sleep: &mut Sleep) {
        self.outside.alarms.borrow().iter().for_each(|(_, arm)| arm(sleep));
    }

    /// The launcher's barrier, with messages kept moving: peers may still need this rank.
    pub fn launcher_barrier(&self) -> Result<()> {
        let modex = &self.runtime.modex;
        modex.enter_barrier()?;
        let outcome = || modex.barrier_is_over().map(|over| over.then_some(())).transpose();
        self.outside.is_in_launcher_barrier.set(true);
        let outcome = self.wait_arming(outcome, &|sleep| modex.arm(sleep));
        self.outside.is_in_launcher_barrier.set(false);
        match outcome {
            // A peer that heard first may have closed already. If it died, the launcher ends us.
            Err(Error::Lost { .. }) => modex.finish_barrier(),
            outcome => outcome?,
        }
    }
}
