//! How a call fails without leaving any rank waiting, or holding a wrong result.
//!
//! A rank that has failed runs its algorithm to the end. But it discards what it receives, and in
//! place of data it sends a notice, whose wrong length makes the receiver fail too. So the failure
//! reaches every rank whose result depends on this one.

use glass_pml::Buffer;

use crate::{Failure, Team};

/// The length of the notice that memory ran out. Any would do; a mistaken count is unlikely to
/// give this one, and would then only get the wrong class of error.
const NO_MEMORY_NOTICE: usize = 59;

impl Team<'_> {
    /// Makes the call end in `failure`, unless an earlier one is known. Carry on afterwards: the
    /// other ranks are waiting for this one, and its later messages tell them of the failure.
    #[cold]
    pub fn fail(&self, failure: Failure) {
        self.failure.borrow_mut().get_or_insert_with(|| Box::new(failure));
    }

    /// Has the call failed because this rank, or another, ran out of memory?
    pub(crate) fn is_out_of_memory(&self) -> bool {
        matches!(
            self.failure.borrow().as_deref(),
            Some(Failure::NoMemory { .. } | Failure::NoMemoryElsewhere { .. })
        )
    }

    /// A step of a call that has failed starts out failed, so that it passes on no wrong data.
    pub(crate) fn inherit_failure(&self, outer: &Team) {
        if let Some(failure) = outer.failure.borrow().as_deref() {
            self.fail(failure.clone());
        }
    }

    /// What a rank that has failed sends in place of `data`.
    #[cold]
    pub(super) fn failure_notice(&self, data: &Buffer) -> Buffer {
        match self.is_out_of_memory() && data.len() != NO_MEMORY_NOTICE {
            true => Buffer::from_bytes(&[0; NO_MEMORY_NOTICE]),
            false => Buffer::empty(),
        }
    }

    /// Rank `from` has sent `sent` bytes where `room` were expected.
    #[cold]
    pub(super) fn fail_for_length(&self, from: usize, sent: usize, room: usize) {
        self.fail(match sent {
            NO_MEMORY_NOTICE => Failure::NoMemoryElsewhere { from },
            _ => Failure::Truncated { from, sent, room },
        });
    }
}
