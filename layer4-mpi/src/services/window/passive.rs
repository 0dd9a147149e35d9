//! Epochs in which the target takes no part: locks, and the flushes inside them.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use super::epoch::{Awaited, Permit, check_assertion, in_order};
use super::origin::Until;
use super::{Part, Window};
use crate::abi::*;
use crate::base::error::{Result, require};

impl Part {
    #[inline]
    pub(super) fn is_locked(&self) -> bool {
        matches!(self.permit.get(), Permit::Locked { .. })
    }
}

impl Window {
    /// `MPI_Win_lock`. It returns with the lock held.
    pub fn lock(&self, lock_type: c_int, rank: c_int, assert: c_int) -> Result {
        let why =
            format_args!("lock_type is {lock_type}; use MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE");
        require([MPI_LOCK_SHARED, MPI_LOCK_EXCLUSIVE].contains(&lock_type), MPI_ERR_LOCKTYPE, why)?;
        let is_taken = !check_assertion(assert, MPI_MODE_NOCHECK)?;
        let Some(rank) = self.member("rank", rank)? else { return Ok(()) };
        self.require_not_started()?;
        let why = format_args!("this rank has locked rank {rank} already; unlock it first");
        require(self.parts[rank].permit.get() == Permit::None, MPI_ERR_RMA_SYNC, why)?;
        self.acquire(rank, lock_type == MPI_LOCK_EXCLUSIVE, is_taken)
    }

    /// `MPI_Win_lock_all`. All ranks wait for the locks in one order, or two could block each other.
    pub fn lock_all(&self, assert: c_int) -> Result {
        let is_taken = !check_assertion(assert, MPI_MODE_NOCHECK)?;
        self.require_not_started()?;
        self.require_no_locks()?;
        self.epochs.has_locked_all.set(true);
        let held = match &self.messages {
            Some(messages) if is_taken => messages.origin.try_lock_all()?,
            _ => 0,
        };
        let permit = Permit::Locked { is_exclusive: false, is_taken };
        self.parts[..held].iter().for_each(|part| part.permit.set(permit));
        self.epochs.locks.set(held);
        self.epochs.is_after_fence.set(false);
        (held..self.parts.len()).try_for_each(|rank| self.acquire(rank, false, is_taken))
    }

    /// `MPI_Win_unlock`.
    pub fn unlock(&self, rank: c_int) -> Result {
        let Some(rank) = self.locked(rank)? else { return Ok(()) };
        let why = "the lock came from MPI_Win_lock_all; give it back with MPI_Win_unlock_all";
        in_order(!self.epochs.has_locked_all.get(), why)?;
        self.release(rank..rank + 1)
    }

    /// `MPI_Win_unlock_all`.
    pub fn unlock_all(&self) -> Result {
        let why = "there is nothing to unlock; call MPI_Win_lock_all first";
        in_order(self.epochs.has_locked_all.replace(false), why)?;
        self.release(0..self.parts.len())
    }

    fn acquire(&self, rank: usize, is_exclusive: bool, is_taken: bool) -> Result {
        self.epochs.is_after_fence.set(false);
        self.epochs.locks.update(|locks| locks + 1);
        self.parts[rank].permit.set(Permit::Changing);
        self.awaiting(Awaited::Lock { on: rank }, || match (&self.messages, &self.segment) {
            (Some(messages), _) if is_taken => messages.origin.lock(rank, is_exclusive),
            (_, Some(segment)) if is_taken => segment.locks(rank).lock(&self.comm, is_exclusive),
            _ => Ok(()),
        })?;
        self.parts[rank].permit.set(Permit::Locked { is_exclusive, is_taken });
        Ok(())
    }

    fn release(&self, ranks: std::ops::Range<usize>) -> Result {
        // An unlock that is a message follows the accesses. One in shared memory must wait for them.
        let is_by_message = self.messages.is_some();
        let mut outcome = Ok(());
        if !is_by_message {
            outcome = self.finish(ranks.clone(), Until::Done);
        }
        for rank in ranks.clone() {
            let permit = self.parts[rank].permit.replace(Permit::Changing);
            let Permit::Locked { is_exclusive, is_taken: true } = permit else { continue };
            match (&self.messages, &self.segment) {
                (Some(messages), _) => messages.origin.unlock(rank)?,
                (_, Some(segment)) => segment.locks(rank).unlock(&self.comm, is_exclusive),
                _ => {}
            }
        }
        if is_by_message {
            outcome = self.finish(ranks.clone(), Until::Done);
        }
        self.epochs.locks.update(|locks| locks - ranks.len());
        self.parts[ranks].iter().for_each(|part| part.permit.set(Permit::None));
        outcome.and(self.end_look(true))
    }

    /// `MPI_Win_flush` and `MPI_Win_flush_local`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn flush(&self, rank: c_int, until: Until) -> Result {
        self.finish(self.locked(rank)?.into_iter(), until)?;
        if rank == self.comm.rank as c_int {
            self.serve_others()?;
        }
        self.end_look(until == Until::Done)
    }

    /// `MPI_Win_flush_all` and `MPI_Win_flush_local_all`.
    pub fn flush_all(&self, until: Until) -> Result {
        let why = "a flush belongs between a lock and an unlock; call MPI_Win_lock_all first";
        in_order(self.epochs.locks.get() > 0, why)?;
        self.finish((0..self.parts.len()).filter(|&rank| self.parts[rank].is_locked()), until)?;
        self.end_look(until == Until::Done)
    }

    /// `MPI_Win_sync`. There is only one copy of the memory, so this orders loads and stores.
    pub fn sync(&self) -> Result {
        fence(SeqCst);
        self.serve_others()?;
        self.end_look(true)
    }

    /// For a rank that watches its own part, perhaps with a sleep between looks. If changes come
    /// as orders, each look must let them in.
    fn serve_others(&self) -> Result {
        match (&self.nearby, &self.messages) {
            (Some(nearby), _) => _ = nearby.serve(),
            (_, Some(_)) => _ = self.comm.progress.test(|| None::<()>)?,
            _ => {}
        }
        Ok(())
    }

    /// Ends a call with which a program may be polling, and now and then offers the core.
    #[inline]
    pub(super) fn end_look(&self, fenced: bool) -> Result {
        let is_due = self.polling.is_yield_due();
        self.polling.end_look(fenced);
        if is_due {
            self.comm.progress.test(|| None::<()>)?;
        }
        Ok(())
    }

    /// Checks the argument `rank`, which this rank must have locked.
    #[inline]
    fn locked(&self, rank: c_int) -> Result<Option<usize>> {
        let member = self.member("rank", rank)?;
        let why = format_args!("this rank has not locked rank {rank}; call MPI_Win_lock first");
        require(member.is_none_or(|rank| self.parts[rank].is_locked()), MPI_ERR_RMA_SYNC, why)?;
        Ok(member)
    }
}
