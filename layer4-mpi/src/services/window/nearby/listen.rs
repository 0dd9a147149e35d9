//! When does a rank look at a window's queues?
//!
//! A program may have thousands of windows, and looking at them all would slow down every wait. So
//! a rank polls only those in use. The first origin to offer a batch to any other sends a message.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;

use glass_btl::Sleep;
use glass_pml::{Buffer, Poller, Request};

use super::Nearby;
use crate::base::error::Result;
use crate::objects::request::Activity;
use crate::services::window::wire::{LOOK, Messenger};

/// After so many polls that find nothing, a window counts as out of use.
const MOST_IDLE_POLLS: u32 = 1024;

#[derive(Default)]
pub struct Listening {
    /// The polls to go, unless one finds work. It is 0 while the window is not polled.
    polls_left: Cell<u32>,
    /// The message has come, of whoever set [`Header::is_told`](super::queue::Header::is_told).
    has_heard: Cell<bool>,
    /// The receive for the next such message.
    receive: Cell<Option<Request>>,
}

impl Nearby {
    /// Makes sure that `target` will look at its queues.
    pub(super) fn tell(&self, target: usize) {
        // This has the fence: either the target's last look sees our batch, or we see the flag clear.
        self.wake(target);
        let is_told = &self.areas.header(target).is_told;
        if !is_told.load(Relaxed) && !is_told.swap(true, Relaxed) {
            let send = Messenger(self.comm.clone()).send(target, LOOK, &Buffer::empty());
            Activity::Send(send).detach(self.comm.progress.pml());
        }
    }

    /// The task that receives those messages, until [`Nearby::close`].
    pub(super) async fn listen(self: Rc<Self>) {
        loop {
            let receive = Messenger(self.comm.clone()).receive(None, LOOK, &Buffer::empty());
            self.listening.receive.set(Some(receive));
            if self.comm.progress.pml().completion(receive).await.cancelled {
                return;
            }
            self.listening.has_heard.set(true);
            self.keep_polling();
            self.serve();
        }
    }

    /// Every rank has finished its accesses. No message may outlive the window's context.
    pub fn close(&self) -> Result {
        let (Listening { has_heard, receive, .. }, progress) =
            (&self.listening, &self.comm.progress);
        let is_due = || self.areas.header(self.me).is_told.load(Relaxed) && !has_heard.get();
        progress.wait_until(|| (!is_due()).then_some(()))?;
        receive.take().inspect(|&receive| progress.pml().cancel(receive));
        // The queues may go to another window.
        progress.remove_poller(self);
        Ok(())
    }

    #[inline]
    pub(super) fn keep_polling(&self) {
        if self.listening.polls_left.replace(MOST_IDLE_POLLS) == 0 {
            self.comm.progress.add_poller(self.this.clone());
        }
    }
}

impl Poller for Nearby {
    fn poll(&self) -> bool {
        let Listening { polls_left, has_heard, .. } = &self.listening;
        if polls_left.get() == 1 && has_heard.take() {
            self.areas.header(self.me).is_told.store(false, Relaxed);
            fence(SeqCst);
        }
        let moved = self.advance() | self.serve();
        let is_in_use = moved || self.outbox.borrow().is_busy();
        polls_left.update(|left| if is_in_use { MOST_IDLE_POLLS } else { left - 1 });
        moved
    }

    fn is_finished(&self) -> bool {
        self.listening.polls_left.get() == 0
    }

    fn arm(&self, sleep: &mut Sleep) {
        self.next_deadline().inspect(|&left| sleep.at_most(left));
    }
}
