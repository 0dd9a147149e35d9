//! Is a put, a get or an accumulate allowed, and which way does it go?

use std::ops::Range;

use glass_btl::Event;
use glass_pml::{Buffer, Datatype};

use super::action::Access;
use super::memory::Place;
use super::{Part, Window};
use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::request::Activity;

pub(super) const DIRECTLY: &str = "itself, with loads and stores: it has that memory mapped";
const NEARBY: &str = "by the kernel's copy, or by an order in shared memory";
const BY_MESSAGE: &str = "by a message, which that rank serves when it is in MPI";

/// The arguments that name memory in a window.
pub struct Target {
    pub rank: c_int,
    pub disp: MPI_Aint,
    pub count: usize,
    pub layout: Datatype,
}

impl Window {
    /// Starts a put, a get or an accumulate.
    #[cfg_attr(not(debug_assertions), inline(always))]
    // ANCHOR: access
    pub fn access(&self, target: &Target, access: Access) -> Result {
        if let Some(check) = &self.check {
            return check.access(self, target, access).map(drop);
        }
        let Some(rank) = self.member("target_rank", target.rank)? else { return Ok(()) };
        self.require_epoch(rank)?;
        let (part, len) = (&self.parts[rank], access.len(target.count * target.layout.size())?);
        if len == 0 {
            return Ok(());
        }
        let place = target.place_in(part)?;
        let Some(memory) = part.buffer(place) else {
            return self.access_indirectly(rank, place, len, access);
        };
        self.announce(rank, len, access, DIRECTLY);
        self.apply(rank, access, &memory.slice(0..len));
        Ok(())
    }
    // ANCHOR_END: access

    /// Does an access to `memory` in `rank`'s part, with loads and stores.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply(&self, rank: usize, access: Access, memory: &Buffer) {
        self.polling.note(access);
        match &self.segment {
            Some(segment) if access.is_atomic() => {
                segment.locks(rank).atomically(|| access.apply(memory));
                access.result().inspect(|result| self.polling.note_fetched(result));
            }
            _ => access.apply(memory),
        }
    }

    /// [`Window::access`], with something to wait for until the origin's buffers are free.
    pub fn start_access(&self, target: &Target, access: Access) -> Result<Activity> {
        if let Some(check) = &self.check {
            return check.start_access(self, target, access);
        }
        self.access(target, access)?;
        self.activity(target)
    }

    /// What to wait for until the buffers of the accesses to `target` are free.
    #[inline]
    pub fn activity(&self, target: &Target) -> Result<Activity> {
        self.end_look(false)?;
        let rank = self.member("target_rank", target.rank)?;
        Ok(match (rank, &self.nearby, &self.messages) {
            (Some(rank), Some(nearby), _) => nearby.activity(rank),
            (Some(rank), _, Some(messages)) => messages.origin.activity(rank),
            _ => Activity::Done,
        })
    }

    #[inline(never)]
    pub(super) fn access_indirectly(
        &self,
        rank: usize,
        place: Place,
        len: usize,
        access: Access,
    ) -> Result {
        let out_of_range = || self.out_of_range(rank, place);
        if !self.may_hold(rank, place) {
            return Err(out_of_range());
        }
        if rank == self.comm.rank as usize {
            let memory = self.exposed.buffer(place).ok_or_else(out_of_range)?;
            self.announce(rank, len, access, "itself: that memory is its own");
            self.apply(rank, access, &memory.slice(0..len));
            return Ok(());
        }
        self.polling.note(access);
        match (&self.nearby, &self.messages) {
            (Some(nearby), _) if !(self.is_dynamic() && nearby.is_unattached(rank, place)) => {
                self.announce(rank, len, access, NEARBY);
                nearby.access(rank, place, len, access)
            }
            (_, Some(messages)) => {
                self.announce(rank, len, access, BY_MESSAGE);
                messages.origin.access(rank, place, len, access)
            }
            _ => Err(out_of_range()),
        }
    }

    /// Only its owner is sure of what is attached to a dynamic window.
    pub(super) fn may_hold(&self, rank: usize, place: Place) -> bool {
        if self.is_dynamic() { place.span().is_some() } else { self.parts[rank].holds(place) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn announce(&self, rank: usize, bytes: usize, access: Access, how: &str) {
        self.comm.progress.runtime().events.emit(|| {
            let target = self.comm.group.peer(rank as u32).expect("the rank has been checked");
            Event::OneSided { verb: access.name(), target, bytes, how }
        });
    }

    #[cold]
    fn out_of_range(&self, rank: usize, place: Place) -> Error {
        let Part { size, disp_unit, .. } = self.parts[rank];
        let why = match place.span() {
            Some(Range { start, end }) if self.is_dynamic() => {
                format!("rank {rank} has not attached {start:#x} to {end:#x}; check target_disp")
            }
            Some(Range { start, end }) => format!(
                "the target is bytes {start} to {}, but rank {rank} exposes only {size}; \
                 target_disp counts in units of {disp_unit}",
                end - 1
            ),
            None => "the target lies outside the window; check target_disp and the datatype".into(),
        };
        Error::new(MPI_ERR_RMA_RANGE, why)
    }
}

impl Target {
    #[inline]
    pub(super) fn place_in(&self, part: &Part) -> Result<Place<'_>> {
        let Target { disp, count, ref layout, .. } = *self;
        if disp < 0 {
            let why = format_args!("target_disp is {disp}; it must be 0 or more");
            return Err(Error::new(MPI_ERR_DISP, why));
        }
        Ok(Place { offset: disp.saturating_mul(part.disp_unit as isize), count, layout })
    }
}
