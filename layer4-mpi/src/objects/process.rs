//! What outlives the rank: the table of sessions, and the place where the rank is kept.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use super::call::Call;
use super::communicator::directory;
use super::rank::Rank;
use super::session::Session;
use super::{fast_path, world};
use crate::abi::*;
use crate::base::error::Result;
use crate::base::lock::{Locked, OneThreadAtATime};
use crate::base::table::Table;

/// What exists for the whole life of the process. Like the rank, it is for one thread at a time.
pub struct Process {
    pub sessions: Table<MPI_Session, Rc<Session>>,
    rank: RefCell<Option<Rc<Rank>>>,
}

static PROCESS: OneThreadAtATime<Process> =
    OneThreadAtATime::new(Process { sessions: Table::new(), rank: RefCell::new(None) });

/// The rank's lock, which gives access to the [`Process`].
pub struct LockedProcess(pub Locked);

impl Deref for LockedProcess {
    type Target = Process;

    fn deref(&self) -> &Process {
        // SAFETY: the result borrows the lock.
        unsafe { PROCESS.get() }
    }
}

impl Call<'_> {
    /// The process that this call's rank belongs to.
    pub fn process(&self) -> &Process {
        // SAFETY: a call that has the rank holds the lock, or needs none.
        unsafe { PROCESS.get() }
    }
}

/// The rank, for a debugger or a crash report, which cannot wait for the lock.
///
/// # Safety
/// No other thread uses the rank for as long as the result lives.
pub unsafe fn rank_without_entering() -> Option<Rc<Rank>> {
    // SAFETY: the caller promises what the lock would.
    unsafe { PROCESS.get() }.rank()
}

impl Process {
    /// Waits for the rank's lock.
    pub fn lock() -> LockedProcess {
        LockedProcess(Locked::take())
    }

    /// The rank, if MPI is running.
    pub fn rank(&self) -> Option<Rc<Rank>> {
        self.rank.borrow().clone()
    }

    /// The rank, or an error that says why there is none.
    pub fn running_rank(&self) -> Result<Rc<Rank>> {
        self.rank().ok_or_else(world::not_running)
    }

    /// Keeps a new rank, and lets later calls reach it with no lock.
    pub fn keep_rank(&self, rank: Rank) -> Rc<Rank> {
        let rank = Rc::new(rank);
        fast_path::open(&rank);
        self.rank.replace(Some(rank.clone()));
        rank
    }

    /// Makes every later call take the lock. Call it while holding the lock.
    pub fn share_between_threads(&self) {
        fast_path::close();
        // The waits of that call must not release a lock that it does not hold.
        if fast_path::WAS_CLOSED_FROM_INSIDE.load(Relaxed) {
            return;
        }
        if let Some(rank) = self.rank() {
            // SAFETY: with the fast path closed and idle, every later call takes the lock.
            unsafe { Locked::release_in_waits_of(&rank.progress) };
        }
    }

    /// Lets go of the rank, which has left its job.
    pub fn drop_rank(&self) {
        fast_path::close();
        directory::clear();
        self.rank.take();
    }
}
