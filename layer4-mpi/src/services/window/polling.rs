//! What a flush must do when it has nothing to wait for: order memory, and now and then give way.
//!
//! A program may poll a window in a loop that never waits, and what it hopes to see may come from a
//! rank that needs this core. But a rank that is moving data should keep its core.

use std::cell::Cell;
use std::sync::atomic::Ordering::{AcqRel, SeqCst};
use std::sync::atomic::fence;

use glass_pml::Buffer;

use super::action::Access;

/// A rank offers its core after so many looks with nothing new.
const LOOKS_PER_YIELD: u32 = 256;
/// A loop of gets may well be work, so it offers the core ever more rarely, down to this.
const MOST_LOOKS_PER_YIELD: u32 = 1 << 17;
const READ: u8 = 1;
const WROTE: u8 = 2;

#[derive(Default)]
pub struct Polling {
    /// What accesses have done since the last completion.
    done: Cell<u8>,
    /// The flushes and their like since this rank last got anywhere.
    looks: Cell<u32>,
    /// The start of what an atomic call last fetched.
    fetched: Cell<u32>,
}

impl Polling {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn note(&self, access: Access) {
        self.done.update(|done| done | if access.is_update() { WROTE } else { READ });
        if access.result().is_none() {
            self.looks.set(0);
        }
    }

    /// A rank that fetches something new, as from a counter, is getting somewhere.
    #[inline]
    pub fn note_fetched(&self, result: &Buffer) {
        let mut start = [0; 4];
        if result.len() >= start.len() {
            result.pack(0, &mut start);
        }
        let start = u32::from_ne_bytes(start);
        if self.fetched.replace(start) != start {
            self.looks.set(0);
        }
    }

    /// Orders the accesses so far before all that follows. Only a store can be passed by a later
    /// load, so after nothing but reads a lighter fence will do.
    #[inline]
    pub fn fence(&self) {
        if self.done.get() == READ { fence(AcqRel) } else { fence(SeqCst) }
    }

    /// Should the look that is now ending offer the core?
    #[inline]
    pub fn is_yield_due(&self) -> bool {
        let looks = self.looks.get().wrapping_add(1);
        looks.is_multiple_of(LOOKS_PER_YIELD)
            && (self.done.get() == 0
                || looks.is_power_of_two()
                || looks.is_multiple_of(MOST_LOOKS_PER_YIELD))
    }

    /// Ends a look. If it was not `fenced`, its stores still need a fence.
    #[inline]
    pub fn end_look(&self, fenced: bool) {
        self.looks.update(|looks| looks.wrapping_add(1));
        self.done.update(|done| if fenced { 0 } else { done & WROTE });
    }
}
