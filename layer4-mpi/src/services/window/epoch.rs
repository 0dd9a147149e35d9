//! Epochs: the stretches of a program in which a rank may reach into a window.
//!
//! A fence opens one to every rank, `MPI_Win_start` to a group that has posted, and a lock to a rank
//! that takes no part (`passive.rs`). Each ends with its accesses complete.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use glass_pml::{Buffer, Request};

use super::origin::Until;
use super::wire::{COMPLETE, Messenger, POST};
use super::{Part, Window};
use crate::abi::*;
use crate::base::error::{Error, Result, require};
use crate::objects::group::Group;

/// Why this rank may reach a part, a fence aside.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Permit {
    #[default]
    None,
    Started,
    /// A thread is in the middle of locking or unlocking.
    Changing,
    /// Under `MPI_MODE_NOCHECK` the lock is not really taken.
    Locked {
        is_exclusive: bool,
        is_taken: bool,
    },
}

/// What a blocked call needs from other ranks, for a deadlock report.
#[derive(Clone, Copy)]
pub enum Awaited {
    Everyone,
    Post { from: usize },
    Complete { from: usize },
    Lock { on: usize },
}

#[derive(Default)]
pub struct Epochs {
    pub is_after_fence: Cell<bool>,
    /// How many parts this rank has locked, and whether it was with one call.
    pub locks: Cell<usize>,
    pub has_locked_all: Cell<bool>,
    /// The ranks of `MPI_Win_start`'s group.
    started: RefCell<Option<Vec<usize>>>,
    /// The messages to and from `MPI_Win_post`'s group that are not complete, with their ranks.
    posted: RefCell<Option<Vec<(usize, Request)>>>,
    awaited: Cell<Option<Awaited>>,
}

pub fn in_order(holds: bool, why: &str) -> Result {
    require(holds, MPI_ERR_RMA_SYNC, format_args!("{why}"))
}

/// Checks an `assert` argument, and says whether it has `MPI_MODE_NOCHECK`.
pub fn check_assertion(assert: c_int, allowed: c_int) -> Result<bool> {
    let why = format_args!("assert is {assert}; use 0, or the MPI_MODE_ bits that this call takes");
    require(assert & !allowed == 0, MPI_ERR_ASSERT, why)?;
    Ok(assert & MPI_MODE_NOCHECK != 0)
}

impl Window {
    /// `MPI_Win_fence`. No assertion spares the barrier: a put must not land before its target is here.
    // ANCHOR: fence
    pub fn fence(&self, assert: c_int) -> Result {
        let allowed = MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
        check_assertion(assert, allowed)?;
        self.require_no_open_epoch()?;
        let outcome = self.finish(0..self.parts.len(), Until::Done);
        self.awaiting(Awaited::Everyone, || self.comm.barrier())?;
        self.epochs.is_after_fence.set(assert & MPI_MODE_NOSUCCEED == 0);
        outcome
    }
    // ANCHOR_END: fence

    /// `MPI_Win_post`: tells each origin that it may begin, and listens for its end.
    pub fn post(&self, origins: &Group, assert: c_int) -> Result {
        let allowed = MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT;
        let (is_known, origins) = (check_assertion(assert, allowed)?, self.ranks_in(origins)?);
        self.require_not_posted()?;
        fence(SeqCst);
        let (messenger, nothing, mut requests) = (self.messenger(), Buffer::empty(), Vec::new());
        let stamp = self.check.as_ref().map(|check| check.stamp_of_post()).unwrap_or_default();
        for origin in origins {
            requests.push((origin, messenger.receive(Some(origin), COMPLETE, &nothing)));
            requests.extend((!is_known).then(|| (origin, messenger.send(origin, POST, &stamp))));
        }
        self.epochs.posted.replace(Some(requests));
        Ok(())
    }

    /// `MPI_Win_start`: waits until each target has posted.
    pub fn start(&self, targets: &Group, assert: c_int) -> Result {
        let is_known = check_assertion(assert, MPI_MODE_NOCHECK)?;
        let targets = self.ranks_in(targets)?;
        self.require_not_started()?;
        self.require_no_locks()?;
        for &target in &targets {
            if !is_known {
                let stamp = self.check.as_ref().map(|check| check.room_for_stamp(target));
                let stamp = stamp.unwrap_or_default();
                let request = self.messenger().receive(Some(target), POST, &stamp);
                self.awaiting(Awaited::Post { from: target }, || self.comm.progress.wait(request))?;
            }
            self.parts[target].permit.set(Permit::Started);
        }
        self.epochs.is_after_fence.set(false);
        self.epochs.started.replace(Some(targets));
        Ok(())
    }

    /// `MPI_Win_complete`.
    pub fn complete(&self) -> Result {
        let targets = self.epochs.started.take();
        in_order(targets.is_some(), "there is no epoch to complete; call MPI_Win_start first")?;
        let targets = targets.unwrap_or_default();
        let outcome = self.finish(targets.iter().copied(), Until::Done);
        for target in targets {
            self.parts[target].permit.set(Permit::None);
            self.comm.progress.wait(self.messenger().send(target, COMPLETE, &Buffer::empty()))?;
        }
        outcome
    }

    /// `MPI_Win_wait`.
    pub fn wait(&self) -> Result {
        self.require_posted()?;
        while let Some(from) = self.busy_origin() {
            let has_completed = || (self.busy_origin() != Some(from)).then_some(());
            self.awaiting(Awaited::Complete { from }, || {
                self.comm.progress.wait_until(has_completed)
            })?;
        }
        Ok(())
    }

    /// `MPI_Win_test`.
    pub fn test(&self) -> Result<bool> {
        self.require_posted()?;
        Ok(self.comm.progress.test(|| self.busy_origin().is_none().then_some(()))?.is_some())
    }

    /// An origin that has not completed. If there is none, the epoch of `MPI_Win_post` is over.
    fn busy_origin(&self) -> Option<usize> {
        let (mut posted, messenger) = (self.epochs.posted.borrow_mut(), self.messenger());
        while let Some(&(origin, request)) = posted.as_ref()?.last() {
            if messenger.test(request).is_none() {
                return Some(origin);
            }
            posted.as_mut()?.pop();
        }
        *posted = None;
        fence(SeqCst);
        None
    }

    /// Waits for the accesses to `ranks` that have been started.
    #[inline]
    pub(super) fn finish(
        &self,
        ranks: impl Iterator<Item = usize> + Clone,
        until: Until,
    ) -> Result {
        let outcome = match (&self.nearby, &self.messages) {
            (Some(nearby), _) => nearby.finish(ranks, until),
            (_, Some(messages)) => messages.origin.finish(ranks, until),
            _ => Ok(()),
        };
        if until == Until::Done {
            self.polling.fence();
        }
        outcome
    }

    pub(super) fn awaiting<T>(&self, awaited: Awaited, wait: impl FnOnce() -> T) -> T {
        self.epochs.awaited.set(Some(awaited));
        let outcome = wait();
        self.epochs.awaited.set(None);
        outcome
    }

    /// What the call that is blocked on this window waits for, if there is one.
    pub fn awaited(&self) -> Option<Awaited> {
        self.epochs.awaited.get()
    }

    /// Is the epoch of `MPI_Win_post` open?
    pub fn is_posted(&self) -> bool {
        self.epochs.posted.borrow().is_some()
    }

    fn messenger(&self) -> Messenger {
        Messenger(self.comm.clone())
    }

    fn ranks_in(&self, group: &Group) -> Result<Vec<usize>> {
        let rank_of = self.comm.group.ranks();
        let ranks = group.peers().map(|peer| rank_of(peer).map(|rank| rank as usize));
        let why = "group has a process that is not in the window; pass a subset of its group";
        ranks.collect::<Option<_>>().ok_or_else(|| Error::new(MPI_ERR_GROUP, why))
    }

    #[inline]
    pub(super) fn is_open_to(&self, part: &Part) -> bool {
        !matches!(part.permit.get(), Permit::None | Permit::Changing)
            || self.epochs.is_after_fence.get()
    }

    #[inline]
    pub(super) fn require_epoch(&self, rank: usize) -> Result {
        if self.is_open_to(&self.parts[rank]) {
            return Ok(());
        }
        let why = format_args!(
            "no epoch to rank {rank} is open; call MPI_Win_fence, MPI_Win_lock or MPI_Win_start first"
        );
        Err(Error::new(MPI_ERR_RMA_SYNC, why))
    }

    pub fn require_no_open_epoch(&self) -> Result {
        self.require_no_locks()?;
        self.require_not_started()?;
        self.require_not_posted()
    }

    pub(super) fn require_no_locks(&self) -> Result {
        in_order(self.epochs.locks.get() == 0, "this rank holds a lock on win; unlock it first")
    }

    pub(super) fn require_not_started(&self) -> Result {
        let why = "the epoch of MPI_Win_start is open; call MPI_Win_complete first";
        in_order(self.epochs.started.borrow().is_none(), why)
    }

    fn require_not_posted(&self) -> Result {
        let why = "the epoch of MPI_Win_post is open; call MPI_Win_wait first";
        in_order(self.epochs.posted.borrow().is_none(), why)
    }

    fn require_posted(&self) -> Result {
        let why = "there is no epoch to wait for; call MPI_Win_post first";
        in_order(self.epochs.posted.borrow().is_some(), why)
    }
}
