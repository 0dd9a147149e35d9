//! The loop in which a rank waits. By default, messages move only in here.
//!
//! | File | Question |
//! |---|---|
//! | `backoff.rs` | Nothing has moved: spin, yield or sleep? |
//! | `contention.rs` | Does a yield go to another program? |
//! | `sleep.rs`, `stall.rs` | How does a rank sleep without missing a message, and who hears that it does? |
//! | `test.rs` | What if the caller will not wait? |
//! | `tasks.rs` | What runs a nonblocking collective? |
//! | `pollers.rs` | What serves a window's queues in shared memory? |
//! | `outside.rs` | What if the wait is for a socket, a timer or the launcher? |
//! | `lock.rs`, `sleepers.rs` | What if several threads call MPI? |
//! | `thread.rs` | What if they are to move while the program computes? |

mod backoff;
mod contention;
mod lock;
mod outside;
mod pollers;
mod setup;
mod sleep;
mod sleepers;
mod stall;
mod tasks;
mod test;
mod thread;

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};

use glass_btl::{Result, Runtime, Sleep};
use glass_os as os;

use self::backoff::{Backoff, Pause};
pub use self::lock::{RankGuard, RankLock};
pub use self::pollers::Poller;
pub(crate) use self::setup::PARAMS;
pub use self::stall::Stall;
use self::tasks::Tasks;
pub use self::test::TESTS_PER_HOOK;
pub use self::thread::ProgressThread;
pub(crate) use self::thread::THREAD_PARAMS;
use crate::{Pml, Request, Status};

/// At most this many calls return at once before one of them takes a step.
const TICKS_PER_STEP: u32 = 16;
/// Such a call returns after this many steps, even if a peer never stops sending.
const MOST_STEPS_PER_TICK: u32 = 16;

/// The waker of [`Progress::block_on`]. Each crate gets its own `Waker::noop`, so only a static
/// can be recognised.
static BLOCKING: &Waker = Waker::noop();

/// One rank's PML, the tasks that run on it, and the ways to wait for them.
pub struct Progress {
    pml: Box<dyn Pml>,
    runtime: Rc<Runtime>,
    backoff: Backoff,
    tasks: Tasks,
    /// Calls that have returned at once since the last step.
    ticks: Cell<u32>,
    polls: test::Polls,
    /// Tasks that wait for a store to shared memory, which wakes nobody.
    watchers: RefCell<Vec<Waker>>,
    /// Set when a future sees such a store.
    watcher_moved: Cell<bool>,
    pollers: RefCell<Vec<Weak<dyn Poller>>>,
    outside: outside::Outside,
    stall_hooks: RefCell<Vec<stall::Hook>>,
    /// Set under `MPI_THREAD_MULTIPLE`, and if there is a progress thread.
    threads: OnceCell<sleepers::Threads>,
}

impl Progress {
    /// The PML that was chosen.
    #[inline]
    pub fn pml(&self) -> &dyn Pml {
        &*self.pml
    }

    /// The rank's settings, address book and events.
    #[inline]
    pub fn runtime(&self) -> &Rc<Runtime> {
        &self.runtime
    }

    /// Moves every transport and every task once. Did anything move?
    #[inline]
    pub fn step(&self) -> Result<bool> {
        self.ticks.set(0);
        Ok(self.pml.progress()? | self.run_tasks())
    }

    /// For every call that can return without waiting. A program may loop on such calls until a
    /// peer has got somewhere, and that peer may need this rank, so every few of them take steps.
    // ANCHOR: tick
    #[inline]
    pub fn tick(&self) -> Result<()> {
        self.ticks.update(|ticks| ticks + 1);
        if self.ticks.get() < TICKS_PER_STEP { Ok(()) } else { self.catch_up() }
    }

    #[inline(never)]
    fn catch_up(&self) -> Result<()> {
        let mut steps = 0;
        while steps < MOST_STEPS_PER_TICK && self.step()? && !self.pml.is_flooded() {
            steps += 1;
        }
        // A transfer that has just moved probably has more to come, so the next call looks too.
        self.ticks.set(if steps > 0 { TICKS_PER_STEP } else { 0 });
        Ok(())
    }
    // ANCHOR_END: tick

    /// Blocks until `ready` has an answer, keeping everything moving meanwhile. While this thread
    /// sleeps, another may call `ready` for it.
    #[inline]
    pub fn wait_until<T>(&self, ready: impl FnMut() -> Option<T>) -> Result<T> {
        self.wait_arming(ready, &|_| ())
    }

    /// [`Progress::wait_until`] for something that the PML cannot see, such as a descriptor: `arm`
    /// adds it to each sleep.
    // ANCHOR: wait
    #[inline]
    pub fn wait_arming<T>(
        &self,
        mut ready: impl FnMut() -> Option<T>,
        arm: &dyn Fn(&mut Sleep),
    ) -> Result<T> {
        self.tick()?;
        let mut idle = self.backoff.begin();
        loop {
            if let Some(answer) = ready() {
                return Ok(answer);
            }
            if self.step()? {
                idle = self.backoff.begin();
                continue;
            }
            match idle.next() {
                Pause::Spin => self.unlocked(|| ()),
                Pause::Yield => self.yield_core(),
                Pause::TakeOver => self.take_over(),
                Pause::Sleep { since } => {
                    if let Some(answer) = self.sleep_unless(&mut ready, arm, since)? {
                        return Ok(answer);
                    }
                }
            }
        }
    }
    // ANCHOR_END: wait

    /// Blocks until a request completes, and frees it.
    #[inline]
    pub fn wait(&self, request: Request) -> Result<Status> {
        match request {
            Request::DONE => self.tick().map(|()| Status::default()),
            _ => self.wait_for(request),
        }
    }

    #[inline(never)]
    fn wait_for(&self, request: Request) -> Result<Status> {
        self.wait_arming(|| self.pml.test(request), &|_| ())
    }

    /// Runs a future to its end on the caller's own stack.
    #[inline]
    pub fn block_on<F: Future>(&self, future: F) -> Result<F::Output> {
        let (mut future, mut context) = (pin!(future), Context::from_waker(BLOCKING));
        // Other threads may be let in at any time, even in the middle of this wait.
        let ended = self.wait_until(|| match self.threads.get() {
            Some(threads) => Some(Err(threads)),
            None => match future.as_mut().poll(&mut context) {
                Poll::Ready(output) => Some(Ok(output)),
                Poll::Pending => None,
            },
        })?;
        ended.or_else(|threads| threads.block_on(self, future))
    }

    /// Yields the core once, and moves nothing. It refuses if that would keep other threads out, or
    /// would give the core to another program.
    #[inline(never)]
    pub fn give_way(&self) -> bool {
        let may_yield = self.threads.get().is_none() && self.backoff.contention.may_yield();
        if may_yield {
            self.backoff.contention.time(os::yield_core);
        }
        may_yield
    }

    /// Is a short sleep, in which nothing moves, the best way to let another rank have the core?
    #[inline(never)]
    pub fn should_nap(&self) -> bool {
        self.threads.get().is_none() && !self.backoff.contention.may_yield()
    }

    /// Waits for a peer's store to shared memory. That peer must follow it with [`Pml::wake`].
    #[inline]
    pub fn until_shared(&self, mut seen: impl FnMut() -> bool) -> impl Future<Output = ()> {
        let mut was_seen = false;
        poll_fn(move |context| {
            was_seen = was_seen || seen();
            let (waker, threads) = (context.waker(), self.threads.get());
            if was_seen && !threads.is_some_and(|threads| threads.leave_to_owner(waker)) {
                self.watcher_moved.set(true);
                return Poll::Ready(());
            }
            // `block_on` looks again without being told.
            if !waker.will_wake(BLOCKING) && !threads.is_some_and(|it| it.is_blocked_on(waker)) {
                self.watchers.borrow_mut().push(waker.clone());
            }
            Poll::Pending
        })
    }

    #[inline]
    fn run_tasks(&self) -> bool {
        let has_work = self.tasks.woken.any.load(Relaxed) || !self.watchers.borrow().is_empty();
        let has_pollers = !self.pollers.borrow().is_empty();
        (has_work && self.poll_tasks())
            | (has_pollers && self.run_pollers())
            | self.watcher_moved.take()
    }

    #[inline(never)]
    fn yield_core(&self) {
        self.backoff.contention.time(|| self.unlocked(os::yield_core));
    }

    #[cold]
    fn take_over(&self) {
        self.pml.take_over();
    }

    /// Lets other threads into the library, if there are any, while `pause` runs.
    #[inline]
    fn unlocked(&self, pause: fn()) {
        match self.threads.get() {
            None => pause(),
            Some(threads) => threads.pause(pause),
        }
    }
}
