//! Threads that sleep inside MPI, and who wakes them.
//!
//! One of them, the *poller*, sleeps on the transports' descriptors. The others are parked. A thread
//! that lets go of the lock first asks each sleeper's question for it, which costs a few loads where
//! a wake-up would cost two switches, and wakes only those that have their answer.
//!
//! The invariant: while any thread is parked, another is the poller or is about to look.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use glass_btl::{Error, Result, Sleep};
use glass_os::Instant;
use glass_os::{self as os, Doorbell};

use super::{Progress, RankLock};

/// A sleeping thread. It lives on that thread's stack.
struct Sleeper<'a> {
    is_over: RefCell<&'a mut dyn FnMut() -> bool>,
    /// Adds its own reasons to wake to the poller's sleep.
    arm: &'a dyn Fn(&mut Sleep),
    wake: &'a dyn Fn(),
    is_poller: bool,
    was_woken: Cell<bool>,
}

/// The threads that wait. Only the holder of the lock touches this.
pub(super) struct Sleepers {
    /// Those that nobody has woken, oldest first.
    asleep: RefCell<Vec<NonNull<Sleeper<'static>>>>,
    /// Those that are about to take the lock and look: they spin, yield or have been woken.
    awake: Cell<usize>,
}

impl Sleepers {
    pub const fn new() -> Sleepers {
        Sleepers { asleep: RefCell::new(Vec::new()), awake: Cell::new(0) }
    }

    pub fn is_empty(&self) -> bool {
        self.asleep.borrow().is_empty()
    }

    pub fn is_anyone_waiting(&self) -> bool {
        self.awake.get() > 0 || !self.is_empty()
    }

    /// Shows `choose` each sleeper in turn, and wakes those that it chooses.
    fn wake_if(&self, mut choose: impl FnMut(&Sleeper) -> bool) {
        self.asleep.borrow_mut().retain(|sleeper| {
            // SAFETY: a sleeper needs the lock to leave `fall_asleep`, and leaves the list first.
            let sleeper = unsafe { sleeper.as_ref() };
            if choose(sleeper) {
                sleeper.was_woken.set(true);
                self.awake.update(|awake| awake + 1);
                (sleeper.wake)();
            }
            !sleeper.was_woken.get()
        });
    }

    pub fn wake_finished(&self) {
        self.wake_if(|sleeper| sleeper.is_over.borrow_mut()());
    }

    /// Unless a waiting thread is awake, wakes one. That is the poller if there is one, because the
    /// last turn may have given the transports new things to wait for.
    pub fn keep_one_polling(&self) {
        if self.awake.get() == 0 && !self.is_empty() {
            self.wake_if(|sleeper| sleeper.is_poller);
            // The youngest has the warmest cache, and the others are left in peace.
            let youngest = self.asleep.borrow().last().map(|sleeper| sleeper.as_ptr());
            self.wake_if(|sleeper| {
                self.awake.get() == 0 && youngest.is_some_and(|it| ptr::addr_eq(it, sleeper))
            });
        }
    }
}

/// How a rank waits when its threads share it. Its methods are called with the lock held, as was
/// promised to [`Progress::share_between_threads`].
pub(super) struct Threads {
    pub lock: &'static RankLock,
    /// Otherwise the only other thread is the progress thread.
    pub are_the_programs: Cell<bool>,
    has_poller: Cell<bool>,
    /// How often a thread has set out to be the poller.
    attempts: Cell<u64>,
    /// Wakes the poller.
    doorbell: OnceCell<Doorbell>,
    /// Identifies the waker with which [`Threads::block_on`] is polling.
    blocked_waker: Cell<*const ()>,
}

/// The waker of a future that a thread is blocked on.
#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

impl Threads {
    pub fn new(lock: &'static RankLock) -> Threads {
        let (are_the_programs, has_poller, attempts, doorbell) = Default::default();
        let blocked_waker = Cell::new(ptr::null());
        Threads { lock, are_the_programs, has_poller, attempts, doorbell, blocked_waker }
    }

    /// Could another thread do anything in the rank while this one waits?
    pub fn may_another_act(&self) -> bool {
        self.are_the_programs.get() || self.lock.standby.is_working.get()
    }

    /// Has a thread that was about to be the poller, and is in a callback, start again.
    pub fn spoil_arming(&self) {
        self.attempts.update(|attempts| attempts + 1);
    }

    /// Lets other threads in between two looks.
    pub fn pause(&self, pause: fn()) {
        self.lock.wake_finished();
        // The mutex is not fair: without a yield, this thread would have it back at once.
        let awake = &self.lock.sleepers.awake;
        let pause = if self.lock.is_contended() { os::yield_core } else { pause };
        awake.update(|awake| awake + 1);
        // SAFETY: the lock is held, and a pause does not touch the rank.
        unsafe { self.lock.unlocked(pause) };
        awake.update(|awake| awake - 1);
    }

    /// Sleeps as the poller, or parks if there is one already.
    pub fn sleep(
        &self,
        progress: &Progress,
        is_over: &mut dyn FnMut() -> bool,
        arm: &dyn Fn(&mut Sleep),
        idle_since: Instant,
    ) -> Result<()> {
        if self.has_poller.get() {
            self.park(is_over, arm);
            return Ok(());
        }
        let doorbell = self.doorbell()?;
        let attempt = self.attempts.get() + 1;
        self.attempts.set(attempt);
        let mut look_for_all = || {
            self.lock.wake_finished();
            // A user's operator lets other threads in, and one may have undone our arming.
            is_over() || self.attempts.get() != attempt
        };
        let arm_for_all = |sleep: &mut Sleep| {
            arm(sleep);
            self.lock.sleepers.wake_if(|parked| {
                (parked.arm)(sleep);
                false
            });
        };
        if let Some(mut sleep) =
            progress.prepare_sleep(&mut look_for_all, &arm_for_all, idle_since)?
        {
            sleep.until_readable(doorbell.descriptor());
            self.has_poller.set(true);
            self.fall_asleep(is_over, arm, &|| doorbell.ring(), true, || _ = sleep.until_woken());
            self.has_poller.set(false);
            doorbell.silence();
        }
        if !self.has_poller.get() {
            progress.pml.disarm();
        }
        Ok(())
    }

    fn park(&self, is_over: &mut dyn FnMut() -> bool, arm: &dyn Fn(&mut Sleep)) {
        let (is_woken, changed) = (Mutex::new(false), Condvar::new());
        let flag = || is_woken.lock().unwrap_or_else(PoisonError::into_inner);
        let wake = || {
            *flag() = true;
            changed.notify_one();
        };
        self.lock.hand_over();
        let block = || drop(changed.wait_while(flag(), |is_woken| !*is_woken));
        self.fall_asleep(is_over, arm, &wake, false, block);
    }

    /// Lists this thread as a sleeper, and runs `block` without the lock.
    fn fall_asleep<'a>(
        &self,
        is_over: &'a mut dyn FnMut() -> bool,
        arm: &'a dyn Fn(&mut Sleep),
        wake: &'a dyn Fn(),
        is_poller: bool,
        block: impl FnOnce(),
    ) {
        let is_over = RefCell::new(is_over as &mut dyn FnMut() -> bool);
        let sleeper = Sleeper { is_over, arm, wake, is_poller, was_woken: Cell::new(false) };
        let (sleepers, entry) = (&self.lock.sleepers, NonNull::from(&sleeper).cast());
        sleepers.asleep.borrow_mut().push(entry);
        // SAFETY: the lock is held, and `block` only sleeps. It cannot panic, so the entry is gone
        // before `sleeper` is.
        unsafe { self.lock.unlocked(block) };
        match sleeper.was_woken.get() {
            true => sleepers.awake.update(|awake| awake - 1),
            false => sleepers.asleep.borrow_mut().retain(|&other| other != entry),
        }
    }

    fn doorbell(&self) -> Result<&Doorbell> {
        if let Some(doorbell) = self.doorbell.get() {
            return Ok(doorbell);
        }
        let doorbell = Doorbell::new().map_err(Error::system("make a doorbell to sleep on"))?;
        Ok(self.doorbell.get_or_init(|| doorbell))
    }

    /// [`Progress::block_on`], such that only this thread runs the future on. Another that asks for
    /// it polls only while it has not been woken, which does no more than look at shared memory.
    pub fn block_on<F: Future>(
        &self,
        progress: &Progress,
        mut future: Pin<&mut F>,
    ) -> Result<F::Output> {
        let mut output = None;
        self.poll_until_ready(progress, &mut |context| {
            future.as_mut().poll(context).map(|it| output = Some(it))
        })?;
        Ok(output.expect("the future has ended"))
    }

    fn poll_until_ready(
        &self,
        progress: &Progress,
        poll: &mut dyn FnMut(&mut Context) -> Poll<()>,
    ) -> Result<()> {
        let woken = Arc::new(Woken::default());
        let waker = Waker::from(woken.clone());
        let mut poll = || {
            self.blocked_waker.set(waker.data());
            let outcome = poll(&mut Context::from_waker(&waker));
            // Once this waker is freed, a task's may get its address.
            self.blocked_waker.set(ptr::null());
            outcome
        };
        loop {
            woken.0.store(false, Relaxed);
            let is_woken = || woken.0.load(Relaxed).then_some(Poll::Pending);
            let look =
                || is_woken().or_else(|| Some(poll()).filter(Poll::is_ready).or_else(is_woken));
            if progress.wait_until(look)?.is_ready() {
                return Ok(());
            }
        }
    }

    pub fn is_blocked_on(&self, waker: &Waker) -> bool {
        waker.data() == self.blocked_waker.get()
    }

    /// A future has seen its store. If this thread is only asking for another, it wakes that one.
    pub fn leave_to_owner(&self, waker: &Waker) -> bool {
        let is_asking = self.lock.is_asking();
        if is_asking {
            waker.wake_by_ref();
        }
        is_asking
    }
}
