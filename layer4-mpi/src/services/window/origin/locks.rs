//! Asking a target for its lock, and giving it back.

use super::{Origin, Until};
use crate::base::error::Result;
use crate::services::window::footprint::Runs;
use crate::services::window::request::refusal;
use crate::services::window::wire::{BUSY, Verb};

impl Origin {
    pub fn lock(&self, target: usize, is_exclusive: bool) -> Result {
        let verb = if is_exclusive { Verb::LockExclusive } else { Verb::LockShared };
        // The grant is a reply that carries nothing else.
        self.dispatch(target, Until::Done);
        self.add_bare(target, verb, Runs::default());
        self.finish(target..target + 1, Until::Done)
    }

    /// Asks every rank at once for a shared lock, and keeps those before the first that is busy.
    /// How many is that?
    pub fn try_lock_all(&self) -> Result<usize> {
        let everyone = 0..self.queues.len();
        self.finish(everyone.clone(), Until::Done)?;
        for target in everyone.clone() {
            self.add_bare(target, Verb::TryLockShared, Runs::default());
            self.dispatch(target, Until::Done);
        }
        let mut kept = 0;
        for target in everyone.clone() {
            self.wait_for(target, self.dispatch(target, Until::Done))?;
            let failure = self.queues[target].borrow_mut().failure.take();
            match failure {
                None if kept == target => kept += 1,
                None => self.unlock(target)?,
                Some(BUSY) => {}
                Some(class) => return Err(refusal(target, class)),
            }
        }
        self.finish(everyone, Until::Done).map(|()| kept)
    }

    /// Starts an unlock. It follows the small orders in their batch, but must not pass a large one.
    pub fn unlock(&self, target: usize) -> Result {
        let last_large = self.queues[target].borrow().last_large;
        self.wait_for(target, last_large)?;
        self.add_bare(target, Verb::Unlock, Runs::default());
        Ok(())
    }
}
