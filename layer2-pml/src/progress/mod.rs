//! The loop in which a rank waits. There is no background thread: messages move only in here.
//!
//! | File | Question |
//! |---|---|
//! | `backoff.rs` | Nothing has moved: spin, yield or sleep? |
//! | `sleep.rs`, `stall.rs` | How does a rank sleep without missing a message, and who hears that it does? |
//! | `tasks.rs` | What runs a nonblocking collective? |
//! | `outside.rs` | What if the wait is for a socket, a timer or the launcher? |
//! | `lock.rs`, `sleepers.rs` | What if several threads call MPI? |

mod backoff;
mod lock;
mod outside;
mod sleep;
mod sleepers;
mod stall;
mod tasks;

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use glass_btl::{Result, Runtime, Sleep};
use glass_os as os;

pub(crate) use self::backoff::PARAMS;
use self::backoff::{Backoff, Pause};
pub use self::lock::{RankGuard, RankLock};
pub use self::stall::Stall;
use self::tasks::Tasks;
use crate::{Pml, Request, Status};

/// At most this many calls return at once before one of them takes a step.
const TICKS_PER_STEP: u32 = 16;
/// Such a call returns after this many steps, even if a peer never stops sending.
const MOST_STEPS_PER_TICK: u32 = 16;
/// A program that only ever tests gets a [`Pml::take_over`] after this many idle tests.
const TESTS_BEFORE_TAKING_OVER: u32 = 256;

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
    idle_tests: Cell<u32>,
    /// Tasks that wait for a store to shared memory, which wakes nobody.
    watchers: RefCell<Vec<Waker>>,
    /// Set when a future sees such a store.
    watcher_moved: Cell<bool>,
    outside: outside::Outside,
    stall_hook: OnceCell<stall::Hook>,
    /// Set under `MPI_THREAD_MULTIPLE`.
    threads: OnceCell<sleepers::Threads>,
}

impl Progress {
    /// Wraps a PML. [`open`](crate::open) also chooses one.
    pub fn new(runtime: Rc<Runtime>, pml: Box<dyn Pml>) -> Result<Rc<Progress>> {
        Ok(Rc::new(Progress {
            pml,
            backoff: Backoff::new(&runtime)?,
            runtime,
            tasks: Tasks::default(),
            ticks: Cell::new(0),
            idle_tests: Cell::new(0),
            watchers: RefCell::default(),
            watcher_moved: Cell::new(false),
            outside: outside::Outside::default(),
            stall_hook: OnceCell::new(),
            threads: OnceCell::new(),
        }))
    }

    /// Puts another PML in front of the chosen one, to watch it.
    pub fn wrap_pml(self, wrap: impl FnOnce(Box<dyn Pml>) -> Box<dyn Pml>) -> Progress {
        Progress { pml: wrap(self.pml), ..self }
    }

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
        while steps < MOST_STEPS_PER_TICK && self.step()? {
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
                Pause::Yield => {
                    self.unlocked(os::yield_core);
                    idle.yielded();
                }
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
        let mut future = pin!(future);
        if let Some(threads) = self.threads.get() {
            return threads.block_on(self, future);
        }
        let mut context = Context::from_waker(BLOCKING);
        self.wait_until(|| match future.as_mut().poll(&mut context) {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        })
    }

    /// Starts a future now. If it does not finish at once, later waits and tests drive it.
    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) {
        self.tasks.spawn(Box::pin(future));
    }

    /// For `MPI_Test` and `MPI_Iprobe`: asks `ready`, takes one step if need be, and asks again if
    /// it moved. Programs call these in loops, so it yields an oversubscribed core when nothing moves.
    #[inline]
    pub fn test<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<Option<T>> {
        self.tick()?;
        if let Some(answer) = ready() {
            return Ok(Some(answer));
        }
        if self.step()? {
            self.idle_tests.set(0);
            return Ok(ready());
        }
        self.idle_tests.update(|tests| (tests + 1) % TESTS_BEFORE_TAKING_OVER);
        if self.idle_tests.get() == 0 {
            self.take_over();
        } else if !self.backoff.is_oversubscribed() {
            return Ok(None);
        }
        self.unlocked(os::yield_core);
        Ok(ready())
    }

    /// Yields the core once, and moves nothing. It refuses if that would keep other threads out.
    #[inline]
    pub fn give_way(&self) -> bool {
        let is_alone = self.threads.get().is_none();
        if is_alone {
            os::yield_core();
            self.backoff.count_yield();
        }
        is_alone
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
        let ran = self.tasks.run_woken();
        if !self.watchers.borrow().is_empty() {
            self.run_watchers();
        }
        ran | self.watcher_moved.take()
    }

    /// Looking at memory that has not changed is not movement.
    #[cold]
    fn run_watchers(&self) {
        self.watchers.take().into_iter().for_each(Waker::wake);
        self.tasks.run_woken();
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
