//! Who is quicker at an access: the kernel, or the target?
//!
//! The kernel must find and pin the target's pages anew for each run. The target needs only a
//! copy, but must be told, and must be in MPI and on a core.

use std::time::Duration;

use glass_btl::Runtime;
use glass_runtime::tuning::{WIN_ASK_ABOVE, WIN_ASK_TARGET, WIN_CROWDED_ASK_ABOVE};

use crate::base::error::Result;
use crate::services::window::action::Access;
use crate::services::window::footprint::Footprint;

/// Roughly what the kernel takes, in nanoseconds. Only the proportions need be right.
const PER_CALL: usize = 400;
const PER_RUN: usize = 100;
const BYTES_PER_NANOSECOND: usize = 10;

/// The time that the kernel would take over some accesses.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Cost(pub usize);

impl Cost {
    /// Puts and gets that `follow` others share a system call with them.
    // ANCHOR: cost
    #[inline]
    pub fn of(footprint: Footprint, access: Access, follows: bool) -> Cost {
        let call = if follows && !access.is_atomic() { 0 } else { PER_CALL };
        let copy = call + footprint.count() * PER_RUN + footprint.len() / BYTES_PER_NANOSECOND;
        // Anything else is read, combined and written back.
        Cost(if access.copied().is_some() { copy } else { 2 * copy })
    }
    // ANCHOR_END: cost

    /// The share of this, for `len` bytes, that one batch with `room` would carry.
    #[inline]
    pub fn per_batch(self, len: usize, room: usize) -> Cost {
        if len <= room { self } else { Cost(self.0 / len.div_ceil(room)) }
    }

    /// Above this, a batch is offered to its target.
    pub fn worth_asking(Runtime { params, modex, .. }: &Runtime) -> Result<Cost> {
        let limit = if modex.is_crowded() { &WIN_CROWDED_ASK_ABOVE } else { &WIN_ASK_ABOVE };
        Ok(Cost(if params.flag(&WIN_ASK_TARGET)? { params.size(limit)? } else { usize::MAX }))
    }

    /// How long to wait for the target. If it never comes, the whole takes at most three times as
    /// long as it might have.
    pub fn patience(self) -> Duration {
        Duration::from_nanos(2 * self.0 as u64)
    }
}
