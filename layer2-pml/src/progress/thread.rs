//! The progress thread of `mpi_async_progress`: it stands in for the program between its calls.
//!
//! The invariant: it touches the rank only while no thread of the program waits in MPI. A waiting
//! thread serves everything anyway, so waits stay as they are, and so does the proof of a deadlock.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use glass_btl::{Error, Result, Runtime, Sleep};
use glass_os::Doorbell;
use glass_runtime::mca::{Kind, Param, Source};

use super::{Progress, RankLock};

pub(crate) const THREAD_PARAMS: [Param; 2] = [ASYNC_PROGRESS, INTERVAL];
const ASYNC_PROGRESS: Param = Param {
    name: "mpi_async_progress",
    default: "false",
    kind: Kind::Bool,
    level: 2,
    help: "Give each rank a thread that moves its messages, collectives and windows while the \
           program is outside MPI.",
};
const INTERVAL: Param = Param {
    name: "mpi_async_progress_interval",
    default: "100",
    kind: Kind::Int(1, 1_000_000),
    level: 6,
    help: "Microseconds between that thread's looks while the program keeps calling MPI. Unless \
           this is set, it is ten times as long when ranks outnumber their cores.",
};
/// On a crowded host, each look interrupts a rank.
const LONGER_IF_CROWDED: u32 = 10;

/// What a progress thread shares with the threads that wake and stop it.
pub struct ProgressThread {
    doorbell: Doorbell,
    is_stopping: AtomicBool,
    interval: Duration,
}

/// The progress thread's part of the lock. Only the lock's holder touches the cells.
pub(super) struct Standby {
    /// How often the program has let go of the lock.
    turns: AtomicU64,
    /// How many progress threads there are. One may still be ending when the next starts.
    threads: AtomicU64,
    /// One is in the middle of its turn, though it may have let go of the lock to run a callback.
    pub is_working: Cell<bool>,
    is_armed: Cell<bool>,
    /// One that sleeps until the end of the program's next call.
    asleep: Cell<Option<Arc<ProgressThread>>>,
}

impl Standby {
    pub const fn new() -> Standby {
        Standby {
            turns: AtomicU64::new(0),
            threads: AtomicU64::new(0),
            is_working: Cell::new(false),
            is_armed: Cell::new(false),
            asleep: Cell::new(None),
        }
    }

    /// The program lets go of the lock, and may have left the transports new things to wait for.
    pub fn turn_has_ended(&self, is_anyone_waiting: bool) {
        self.turns.store(self.turns.load(Relaxed) + 1, Relaxed);
        if !is_anyone_waiting && let Some(thread) = self.asleep.take() {
            thread.doorbell.ring();
        }
    }
}

impl ProgressThread {
    /// Do the parameters ask for one?
    pub fn is_wanted(runtime: &Runtime) -> Result<bool> {
        runtime.params.flag(&ASYNC_PROGRESS)
    }

    /// One that has yet to [run](ProgressThread::run).
    pub fn new(Runtime { params, modex, .. }: &Runtime) -> Result<Arc<ProgressThread>> {
        let mut interval = Duration::from_micros(params.size(&INTERVAL)? as u64);
        if modex.is_crowded() && *params.source(&INTERVAL) == Source::Default {
            interval *= LONGER_IF_CROWDED;
        }
        let doorbell = Doorbell::new().map_err(Error::system("make a doorbell to sleep on"))?;
        Ok(Arc::new(ProgressThread { doorbell, is_stopping: false.into(), interval }))
    }

    /// Has [`ProgressThread::run`] return soon. It waits for nothing.
    pub fn stop(&self) {
        self.is_stopping.store(true, SeqCst);
        self.doorbell.ring();
    }

    /// Makes the calling thread the progress thread, until it is stopped. Each turn begins with
    /// `enter`, under the lock. If a transport fails, it returns, and keeps the lock.
    ///
    /// # Safety
    /// `enter` gives a rank that [takes turns](Progress::take_turns) by `lock`.
    // ANCHOR: run
    pub unsafe fn run(
        self: &Arc<Self>,
        lock: &'static RankLock,
        enter: impl Fn() -> Option<Rc<Progress>>,
    ) -> Result<()> {
        lock.standby.threads.fetch_add(1, SeqCst);
        let mut turns = lock.standby.turns.load(Relaxed);
        while !self.is_stopping.load(SeqCst) {
            let earlier = std::mem::replace(&mut turns, lock.standby.turns.load(Relaxed));
            let is_program_calling = turns != earlier;
            let mut sleep = Sleep::default();
            if lock.lock_for_progress(is_program_calling) {
                lock.standby.asleep.take();
                if !lock.sleepers.is_anyone_waiting() && !lock.standby.is_working.get() {
                    enter().map_or(Ok(()), |progress| self.work(lock, &progress, &mut sleep))?;
                }
                if !is_program_calling && sleep.longest().is_none_or(|it| it > self.interval) {
                    lock.standby.asleep.set(Some(self.clone()));
                }
                // SAFETY: this thread has just taken it, and keeps nothing of the rank's.
                unsafe { lock.unlock() };
            }
            // Ringing is a system call, which a program that makes many calls must not pay in each.
            if is_program_calling {
                sleep.at_most(self.interval);
            }
            sleep.until_readable(self.doorbell.descriptor());
            if sleep.until_woken() {
                self.doorbell.silence();
            }
        }
        lock.standby.threads.fetch_sub(1, SeqCst);
        Ok(())
    }
    // ANCHOR_END: run

    /// Takes steps while they move anything, and then says what must end the sleep.
    fn work(&self, lock: &RankLock, progress: &Progress, sleep: &mut Sleep) -> Result<()> {
        let turns = lock.standby.turns.load(Relaxed);
        // A callback lets the program in, and then whatever was armed may have been undone.
        let was_interrupted = || lock.standby.turns.load(Relaxed) != turns;
        lock.standby.is_working.set(true);
        progress.threads.get().inspect(|threads| threads.spoil_arming());
        if lock.standby.is_armed.take() {
            progress.pml.disarm();
        }
        let must_give_way = || {
            lock.is_contended()
                || was_interrupted()
                || progress.pml.is_flooded()
                || self.is_stopping.load(Relaxed)
        };
        let mut is_idle = false;
        while !is_idle {
            is_idle = !progress.step()? && !progress.pml.take_over();
            if must_give_way() {
                break;
            }
        }
        if is_idle && !was_interrupted() {
            lock.standby.is_armed.set(true);
            progress.arm_between_calls(sleep)?;
        }
        if !is_idle || was_interrupted() {
            sleep.at_most(self.interval);
        }
        lock.standby.is_working.set(false);
        lock.wake_finished();
        lock.sleepers.keep_one_polling();
        Ok(())
    }
}

impl Progress {
    /// [`Progress::prepare_sleep`], but this is no stall, since the program is running.
    fn arm_between_calls(&self, sleep: &mut Sleep) -> Result<()> {
        self.pml.arm(sleep)?;
        if self.run_tasks() || self.tasks.woken.any.load(Relaxed) {
            sleep.cancel();
        }
        self.pml.arm(sleep)?;
        self.arm_pollers(sleep);
        self.arm_outside(sleep);
        Ok(())
    }

    /// How many of the process's threads are progress threads that will do nothing for as long as
    /// the caller waits.
    pub fn idle_progress_threads(&self) -> u64 {
        let standby = self.threads.get().map(|threads| &threads.lock.standby);
        standby.map_or(0, |it| it.threads.load(SeqCst).saturating_sub(it.is_working.get().into()))
    }
}
