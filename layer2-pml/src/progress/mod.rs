//! The loop in which a rank waits. There is no background thread: messages move only in here.

mod lock;
mod outside;
mod patience;
mod stall;
mod tasks;

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use glass_btl::{Error, Event, Result, Runtime, Sleep};
use glass_os as os;

pub use self::lock::{RankGuard, RankLock};
pub(crate) use self::patience::PARAMS;
use self::patience::{Idle, Patience};
pub use self::stall::Stall;
use self::tasks::Tasks;
use crate::{Pml, Request, Status};

/// A program that only ever tests gets a [`Pml::take_over`] after this many idle tests.
const TESTS_BEFORE_TAKING_OVER: u32 = 256;

/// The waker of [`Progress::block_on`]. Each crate gets its own `Waker::noop`, so only a static
/// can be recognised.
static BLOCKING: &Waker = Waker::noop();

/// One rank's PML, the tasks that run on it, and the ways to wait for them.
pub struct Progress {
    pml: Box<dyn Pml>,
    runtime: Rc<Runtime>,
    patience: Patience,
    tasks: Tasks,
    /// Futures that wait for a store to shared memory, which wakes nobody.
    watchers: RefCell<Vec<Waker>>,
    /// Set when one of them sees its store.
    watcher_moved: Cell<bool>,
    alarms: outside::Alarms,
    watchman: OnceCell<stall::Watchman>,
    is_in_launcher_barrier: Cell<bool>,
    idle_tests: Cell<u32>,
    lock: Cell<Option<&'static RankLock>>,
}

impl Progress {
    /// Wraps a PML. [`open`](crate::open) also chooses one.
    pub fn new(runtime: Rc<Runtime>, pml: Box<dyn Pml>) -> Result<Rc<Progress>> {
        Ok(Rc::new(Progress {
            pml,
            patience: Patience::new(&runtime)?,
            runtime,
            tasks: Tasks::default(),
            watchers: RefCell::default(),
            watcher_moved: Cell::new(false),
            alarms: RefCell::default(),
            watchman: OnceCell::new(),
            is_in_launcher_barrier: Cell::new(false),
            idle_tests: Cell::new(0),
            lock: Cell::new(None),
        }))
    }

    /// Puts another PML in front of the chosen one, to watch it.
    #[doc(hidden)]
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
        let moved = self.pml.progress()? | self.run_tasks();
        if moved {
            self.wake_other_threads();
        }
        Ok(moved)
    }

    /// Blocks until `ready` has an answer, keeping everything moving meanwhile.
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
        let mut idle = self.patience.begin();
        self.wake_other_threads();
        loop {
            if let Some(answer) = ready() {
                return Ok(answer);
            }
            if self.step()? {
                idle.reset();
                continue;
            }
            match idle.next() {
                Idle::Spin => self.unlocked(|| ()),
                Idle::Yield => {
                    self.unlocked(os::yield_core);
                    idle.back_from_yield();
                }
                Idle::TakeOver => self.take_over(),
                Idle::Sleep => {
                    if let Some(answer) = self.sleep_unless(&mut ready, arm, idle.since())? {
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
            Request::DONE => Ok(Status::default()),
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

    /// For `MPI_Test` and `MPI_Iprobe`: asks `ready`, takes one step if need be, and asks again if it moved.
    /// Programs call these in loops, so it gives a crowded core away when nothing moves.
    #[inline]
    pub fn test<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<Option<T>> {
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
        } else if !self.patience.is_crowded() {
            return Ok(None);
        }
        self.unlocked(os::yield_core);
        Ok(ready())
    }

    /// Gives the core away once, and moves nothing. It refuses if that would keep other threads out.
    #[doc(hidden)]
    #[inline]
    pub fn give_way(&self) -> bool {
        let is_alone = self.lock.get().is_none();
        if is_alone {
            os::yield_core();
            self.patience.back_from_untimed_yield();
        }
        is_alone
    }

    /// Waits for a peer's store to shared memory. That peer must follow it with [`Pml::wake`].
    #[inline]
    pub fn until_shared(&self, mut seen: impl FnMut() -> bool) -> impl Future<Output = ()> {
        poll_fn(move |context| {
            if seen() {
                self.watcher_moved.set(true);
                return Poll::Ready(());
            }
            // `block_on` looks again without being told.
            if !context.waker().will_wake(BLOCKING) {
                self.watchers.borrow_mut().push(context.waker().clone());
            }
            Poll::Pending
        })
    }

    /// The launcher's barrier, with messages kept moving: peers may still need this rank.
    #[doc(hidden)]
    pub fn launcher_barrier(&self) -> Result<()> {
        let modex = &self.runtime.modex;
        modex.enter_barrier()?;
        let outcome = || modex.barrier_is_over().map(|over| over.then_some(())).transpose();
        self.is_in_launcher_barrier.set(true);
        let outcome = self.wait_arming(outcome, &|sleep| modex.arm(sleep));
        self.is_in_launcher_barrier.set(false);
        match outcome {
            // A peer that heard first may have closed already. If it died, the launcher ends us.
            Err(Error::Lost { .. }) => modex.finish_barrier(),
            outcome => outcome?,
        }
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
        if self.pml.take_over() {
            self.wake_other_threads();
        }
    }

    /// Announces the sleep, looks once more, and only then sleeps. A peer that wrote before the
    /// announcement is seen by the look; one that writes after it rings.
    #[cold]
    fn sleep_unless<T>(
        &self,
        ready: &mut impl FnMut() -> Option<T>,
        arm: &dyn Fn(&mut Sleep),
        idle_since: Instant,
    ) -> Result<Option<T>> {
        let mut sleep = Sleep::default();
        self.pml.arm(&mut sleep)?;
        let moved = self.run_tasks();
        let answer = ready();
        if moved || self.watcher_moved.get() || self.tasks.any_woken() {
            self.watcher_moved.set(true);
        } else if answer.is_none() && !sleep.is_cancelled() {
            // The look may have sent something, or let another thread disarm.
            self.pml.arm(&mut sleep)?;
            self.arm_the_rest(&mut sleep, arm, idle_since);
            self.runtime.events.emit(|| Event::Sleep);
            match self.lock.get() {
                None => _ = sleep.until_woken(),
                Some(lock) => lock.sleep(sleep)?,
            }
        }
        self.pml.disarm();
        Ok(answer)
    }
}
