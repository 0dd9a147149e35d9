//! The commonest calls, where they can be finished on the spot. Each gives `None`, having done
//! nothing, if anything is unusual or wrong. The general path then does the call, or names the fault.
#![allow(unsafe_code)]

use glass_pml::{Buffer, Primitive};

use super::footprint::{Footprint, Runs};
use super::memory::Place;
use super::{Access, Until, Window};
use crate::abi::*;

impl Window {
    /// [`Window::access`], where both ends are one run of `len` bytes.
    // ANCHOR: try_access
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_access(
        &self,
        rank: c_int,
        disp: MPI_Aint,
        len: usize,
        access: Access,
    ) -> Option<()> {
        let (rank, part) = (rank as usize, self.parts.get(rank as usize)?);
        (self.takes_shortcuts && self.is_open_to(part) && len > 0).then_some(())?;
        let offset = (disp as usize).checked_mul(part.disp_unit)?;
        let fits = offset.checked_add(len)? <= part.size;
        match part.base {
            // SAFETY: the bytes are within the part, which is there until the window is freed.
            Some(base) if fits => unsafe { self.apply_at(rank, access, base.add(offset), len) }?,
            None if fits || self.is_dynamic() => self.try_nearby(rank, offset, len, access)?,
            _ => return None,
        }
        Some(())
    }
    // ANCHOR_END: try_access

    /// A put or a get is one copy here, which is a tenth quicker than going through two buffers.
    ///
    /// # Safety
    /// `at` must be valid for `len` bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn apply_at(&self, rank: usize, access: Access, at: *mut u8, len: usize) -> Option<()> {
        // SAFETY: the caller vouches for `at`, and a contiguous buffer is valid for its length.
        unsafe {
            match access {
                Access::Put { origin } if origin.len() == len => {
                    at.copy_from(origin.contiguous()?, len)
                }
                Access::Get { result } if result.len() == len => {
                    at.copy_to(result.contiguous()?, len)
                }
                _ => {
                    self.apply(rank, access, &Buffer::from_raw_bytes(at, len));
                    return Some(());
                }
            }
        }
        self.polling.note(access);
        Some(())
    }

    #[inline(never)]
    fn try_nearby(&self, rank: usize, offset: usize, len: usize, access: Access) -> Option<()> {
        let (nearby, offset) = (self.nearby.as_ref()?, isize::try_from(offset).ok()?);
        if self.is_dynamic() {
            let layout = nearby.byte();
            (!nearby.is_unattached(rank, Place { offset, count: len, layout })).then_some(())?;
        }
        let footprint = Footprint::of(Runs::one(offset, len), Primitive::Byte);
        nearby.try_one_piece(rank, footprint, access)?;
        self.polling.note(access);
        Some(())
    }

    /// [`Window::flush`], where there is nothing to wait for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_flush(&self, rank: c_int, until: Until) -> Option<()> {
        let is_locked = self.parts.get(rank as usize)?.is_locked();
        (self.takes_shortcuts && is_locked && !self.polling.is_yield_due()).then_some(())?;
        if let Some(nearby) = &self.nearby {
            nearby.try_finish(until)?;
            if rank == self.comm.rank as c_int {
                nearby.serve();
            }
        }
        if until == Until::Done {
            self.polling.fence();
        }
        self.polling.end_look(until == Until::Done);
        Some(())
    }
}
