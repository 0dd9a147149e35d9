//! What `mpiexec --check` may ask of a window.

use std::ops::Range;

use super::access::DIRECTLY;
use super::memory::Place;
use super::{Access, Permit, Shadow, Target, Window};
use crate::base::error::Result;

impl Window {
    /// Checks the arguments as [`Window::access`] does. Gives the rank, the place and its bytes.
    fn aim<'a>(
        &self,
        target: &'a Target,
        access: Access,
    ) -> Result<Option<(usize, Place<'a>, usize)>> {
        let Some(rank) = self.member("target_rank", target.rank)? else { return Ok(None) };
        self.require_epoch(rank)?;
        let len = access.len(target.count * target.layout.size())?;
        (len > 0).then(|| Ok((rank, target.place_in(&self.parts[rank])?, len))).transpose()
    }

    /// The rank, and the bytes of its part, that an access touches. `None` if there are none.
    pub fn footprint(
        &self,
        target: &Target,
        access: Access,
    ) -> Result<Option<(usize, impl Iterator<Item = Range<u64>> + use<>)>> {
        let Some((rank, place, len)) = self.aim(target, access)? else { return Ok(None) };
        let (fits, offset) = (self.may_hold(rank, place), place.offset);
        let runs = target.layout.runs(0..len).map(move |(start, len)| {
            let start = offset.wrapping_add(start) as u64;
            start..start.saturating_add(len as u64)
        });
        Ok(fits.then_some((rank, runs)))
    }

    /// [`Window::access`], which keeps `shadow` in step. What it fetches is there when it returns,
    /// so any later change to that buffer is the program's.
    pub fn access_beside(&self, shadow: &Shadow, target: &Target, access: Access) -> Result {
        let Some((rank, place, len)) = self.aim(target, access)? else { return Ok(()) };
        if let Some(memory) = self.parts[rank].buffer(place) {
            self.announce(rank, len, access, DIRECTLY);
            self.polling.note(access);
            shadow.apply(rank, access, &memory.slice(0..len), rank != self.comm.rank as usize);
            return Ok(());
        }
        self.access_indirectly(rank, place, len, access)?;
        match &self.messages {
            Some(messages) if access.result().is_some() => messages.origin.await_results(rank),
            _ => Ok(()),
        }
    }

    /// Why this rank may reach `rank`'s part, a fence aside.
    pub fn permit(&self, rank: usize) -> Permit {
        self.parts[rank].permit.get()
    }
}
