//! One rank's attempt to map a region that all ranks of a communicator share.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use glass_os::{RegionKey, SharedRegion};
use glass_pml::Buffer;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::Team;

/// The bytes that this process may still add to the host's shared memory.
pub type Allowance = Rc<Cell<usize>>;

/// What rank 0 tells the others. Each `u64` is a truth value.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Invitation {
    key: RegionKey,
    has_key: u64,
    pub all_share_memory: u64,
    pub is_crowded: u64,
}

impl Default for Invitation {
    fn default() -> Invitation {
        Invitation::new_zeroed()
    }
}

impl Invitation {
    pub fn read(from: &Buffer) -> Invitation {
        let mut invitation = Invitation::default();
        from.pack(0, invitation.as_mut_bytes());
        invitation
    }
}

/// A mapping, and this rank's share of it, which goes back to the allowance when it is unmapped.
struct Mapping {
    region: SharedRegion,
    share: usize,
    allowance: Allowance,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.allowance.update(|left| left + self.share);
    }
}

/// An attempt to have `share` bytes for each rank.
pub struct Attempt<'a> {
    team: &'a Team<'a>,
    share: usize,
    allowance: &'a Allowance,
    mapping: Option<Mapping>,
}

impl<'a> Attempt<'a> {
    pub fn new(team: &'a Team<'a>, share: usize, allowance: &'a Allowance) -> Attempt<'a> {
        Attempt { team, share, allowance, mapping: None }
    }

    /// Rank 0's first step.
    pub fn create(&mut self) -> Invitation {
        let is_crowded = self.team.communicator().progress.runtime().modex.is_crowded().into();
        let mut invitation = Invitation { all_share_memory: 1, is_crowded, ..Default::default() };
        self.map(|len| {
            let (region, key) = SharedRegion::create(len)?;
            (invitation.key, invitation.has_key) = (key, 1);
            Ok(region)
        });
        invitation
    }

    /// Does this rank have the memory now?
    pub fn accept(&mut self, invitation: &Invitation) -> bool {
        if self.mapping.is_none() && invitation.has_key != 0 {
            self.map(|len| SharedRegion::attach(&invitation.key, 0, len));
        }
        self.mapping.is_some()
    }

    /// The memory, if all have it. It is unmapped when the last slice of the buffer is dropped.
    pub fn conclude(self, all_have_it: bool) -> Option<Buffer> {
        let len = self.share * self.team.size();
        let mut mapping = self.mapping.filter(|_| all_have_it)?;
        mapping.region.close_to_newcomers();
        let start = mapping.region.as_ptr();
        // SAFETY: the region has `len` bytes until it is dropped. The only references into it are
        // to atomics and cells, and the rounds let no rank read data while another writes it.
        Some(unsafe { Buffer::owned_by(Box::new(mapping), start, len) })
    }

    fn map(&mut self, map: impl FnOnce(usize) -> io::Result<SharedRegion>) {
        let (share, allowance) = (self.share, self.allowance.clone());
        let explain = |why: &str| self.team.communicator().report_standing_down("sm", why);
        let Some(left) = allowance.get().checked_sub(share) else {
            return explain("this process has reached coll_sm_max_memory");
        };
        match map(share * self.team.size()) {
            Ok(region) => {
                allowance.set(left);
                self.mapping = Some(Mapping { region, share, allowance });
            }
            Err(cause) => explain(&format!("shared memory cannot be mapped: {cause}")),
        }
    }
}
