//! When a writer prefetches slots for write.
//!
//! The reader was the last to use a slot's cache line, so a store to it must wait for the line to cross.
//! A prefetch starts that early. It is only a hint: the ring works the same without it.

use glass_os::prefetch_for_write;

use super::Writer;

/// How many lines are asked for together.
const BATCH: u32 = 8;

impl Writer {
    // ANCHOR: prefetch
    /// After a write. In a stream, the next lines cross side by side, and not one for each send.
    #[inline]
    pub(super) fn prefetch_free_slots(&self) {
        let is_due = self.prefetches && self.next.slots.is_multiple_of(BATCH);
        if is_due && self.has_room(self.next.after_slots(BATCH)) {
            for ahead in 0..BATCH {
                prefetch_for_write(self.ring.slot(self.next.after_slots(ahead)));
            }
        }
    }

    /// After a read from the same peer. The line crosses while the layers above make the reply.
    #[inline]
    pub fn prefetch_for_reply(&self) {
        if self.prefetches {
            prefetch_for_write(self.ring.slot(self.next));
        }
    }
    // ANCHOR_END: prefetch
}
