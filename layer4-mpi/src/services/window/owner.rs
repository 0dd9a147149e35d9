//! A target does an access to its own memory, on another rank's order.
#![allow(unsafe_code)]

use std::rc::Rc;

use glass_pml::datatype::copy_runs;
use glass_pml::{Buffer, Datatype, Primitive};

use super::action::Access;
use super::footprint::Footprint;
use super::memory::{Exposed, Place};
use super::shadow::Shadow;

pub struct Owner {
    rank: usize,
    pub exposed: Rc<Exposed>,
    /// Only under `mpiexec --check`.
    pub shadow: Option<Rc<Shadow>>,
    pub byte: Datatype,
}

impl Owner {
    pub fn new(rank: usize, exposed: Rc<Exposed>, shadow: Option<Rc<Shadow>>) -> Owner {
        Owner { rank, exposed, shadow, byte: Datatype::predefined(Primitive::Byte) }
    }

    /// Does nothing, and says so, unless all of the footprint is exposed.
    pub fn obey(&self, footprint: Footprint, access: Access) -> bool {
        if self.obey_list(footprint, access).is_some() {
            return true;
        }
        match (self.memory(footprint), &self.shadow) {
            (Some(memory), Some(shadow)) => shadow.apply(self.rank, access, &memory, true),
            (Some(memory), None) => access.apply(&memory),
            (None, _) => {
                // The result's room still holds whatever it was last used for.
                access.result().inspect(|result| result.unpack(0, &vec![0; result.len()]));
                return false;
            }
        }
        true
    }

    /// The memory that an order names, if all of it is exposed.
    pub fn memory(&self, footprint: Footprint) -> Option<Buffer> {
        let at = |count, layout: &Datatype| {
            self.exposed.buffer(Place { offset: footprint.runs.offset, count, layout })
        };
        if footprint.is_one_run() {
            return at(footprint.len(), &self.byte);
        }
        at(1, &footprint.layout(&self.byte)?).filter(|it| it.len() == footprint.len())
    }

    /// A list within one region needs no datatype, which would take far longer to make than to use.
    fn obey_list(&self, footprint: Footprint, access: Access) -> Option<()> {
        (!footprint.list.is_empty() && self.shadow.is_none()).then_some(())?;
        let (mut low, mut high, mut longest, mut len) = (i32::MAX, i32::MIN, 0, 0);
        for run in footprint.list {
            (low, high) = (low.min(run.offset), high.max(run.offset));
            (longest, len) = (longest.max(run.len), len + run.len as usize);
        }
        (len == footprint.len()).then_some(())?;
        let offset = footprint.runs.offset.checked_add(low as isize)?;
        let count = high.abs_diff(low) as usize + longest as usize;
        let span = self.exposed.buffer(Place { offset, count, layout: &self.byte })?;
        let base = span.contiguous()?.wrapping_offset(-(low as isize));
        access.apply_through(len, |is_write, packed| {
            // SAFETY: the runs lie within exposed memory, and add up to the length of `packed`.
            unsafe {
                match is_write {
                    true => copy_runs::<false>(base, footprint.listed(), packed),
                    false => copy_runs::<true>(base, footprint.listed(), packed),
                }
            }
            Some(())
        })
    }
}
