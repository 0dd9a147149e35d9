//! What a rank says about its call in every post, so that a rank in another call is noticed.

use crate::{Operation, Team};

/// From the top: three marks, the operation in 5 bits, the root in 12, and the length in 44.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub u64);

impl Label {
    /// The writer's call has failed, so its data is not to be used.
    pub const FAILED: u64 = 1 << 63;
    /// It has failed for lack of memory.
    pub const NO_MEMORY: u64 = 1 << 62;
    /// The writer is mapping the data slots, ahead of the call.
    pub const SETTING_UP: u64 = 1 << 61;
    pub const OPERATION_SHIFT: u32 = 56;
    pub const ROOT_SHIFT: u32 = 44;
    pub const BARRIER: Label = Label((Operation::Barrier as u64) << Label::OPERATION_SHIFT);

    #[inline]
    pub fn as_posted_by(self, team: &Team) -> u64 {
        if team.has_failed() { self.failed(team) } else { self.0 }
    }
}
