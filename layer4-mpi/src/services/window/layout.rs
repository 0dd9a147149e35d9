//! Where each rank's part of a window lies: in one region that all map, or in private memory.

use std::ptr;

use glass_os::{RegionKey, SharedRegion};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::memory::{Allocation, page_and_total};
use super::segment::SharedSegment;
use super::{Flavor, hints};
use crate::abi::*;
use crate::base::error::{Error, Result, require};
use crate::objects::communicator::{Communicator, values_in};
use crate::objects::info::Info;

/// Says whether a region of so many bytes may get each page at its first touch, or refuses it.
pub type MayBeLate<'a> = &'a dyn Fn(usize) -> Result<bool>;

/// What each rank tells the others.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Offer {
    pub size: usize,
    pub disp_unit: usize,
    /// In shared memory, its part may begin at any multiple of this.
    pub alignment: usize,
    pub host: u64,
    /// 1 if the rank reaches all the others through shared memory, and so can wake them.
    pub uses_sm: u64,
    /// The context of the queues that it has to spare, or 0.
    pub spare: u64,
}

/// Where the parts are, for this process.
pub struct Layout {
    pub bases: Vec<Option<*mut u8>>,
    pub segment: Option<SharedSegment>,
    pub allocation: Option<Allocation>,
}

impl Offer {
    pub fn new(
        comm: &Communicator,
        flavor: Flavor,
        size: usize,
        disp_unit: c_int,
        info: &Info,
    ) -> Result<Offer> {
        let (pml, modex) = (comm.progress.pml(), &comm.progress.runtime().modex);
        let is_near = |peer| peer == modex.me() || pml.shares_memory_with(peer);
        let uses_sm = comm.group.peers().all(is_near);
        let alignment = match flavor {
            Flavor::Shared if info.flag(hints::NONCONTIGUOUS) != Some(true) => 1,
            _ => hints::alignment(info),
        };
        let (disp_unit, host) = (disp_unit as usize, modex.host_of(modex.me())?);
        Ok(Offer { size, disp_unit, alignment, host, uses_sm: uses_sm.into(), spare: 0 })
    }
}

impl Layout {
    pub fn choose(
        comm: &Communicator,
        flavor: Flavor,
        offers: &[Offer],
        uses_sm: bool,
        may_be_late: MayBeLate,
    ) -> Result<Self> {
        match flavor {
            Flavor::Create(base) => Ok(Layout::private(comm, base.cast(), None)),
            Flavor::Dynamic => Ok(Layout::private(comm, ptr::null_mut(), None)),
            Flavor::Shared => Layout::shared(comm, offers, may_be_late),
            Flavor::Allocate => match uses_sm.then(|| Layout::shared(comm, offers, may_be_late)) {
                Some(Ok(layout)) => Ok(layout),
                Some(Err(error)) if error.is_fatal() => Err(error),
                _ => Layout::allocate(comm, offers[comm.rank as usize]),
            },
        }
    }

    fn private(comm: &Communicator, base: *mut u8, allocation: Option<Allocation>) -> Layout {
        let bases = (0..comm.group.size()).map(|rank| (rank == comm.rank).then_some(base));
        Layout { bases: bases.collect(), segment: None, allocation }
    }

    pub fn allocate(comm: &Communicator, Offer { size, alignment, .. }: Offer) -> Result<Layout> {
        let memory = Allocation::new(size, alignment);
        let memory = memory.ok_or_else(|| format!("it asks for {size} bytes; ask for fewer"));
        let allocation = agree(comm, MPI_ERR_NO_MEM, memory)?;
        Ok(Layout::private(comm, allocation.start, Some(allocation)))
    }

    /// One region holds the locks, and then each part. Either every rank succeeds or none does.
    pub fn shared(comm: &Communicator, offers: &[Offer], may_be_late: MayBeLate) -> Result<Layout> {
        // A rank that is forbidden to share memory needs none if it is alone.
        if offers.len() == 1 && SharedRegion::create(1).is_err() {
            return Layout::allocate(comm, offers[0]);
        }
        let why = "comm spans several hosts; divide it with MPI_Comm_split_type";
        let is_one_host = offers.iter().all(|offer| offer.host == offers[0].host);
        require(is_one_host, MPI_ERR_RMA_SHARED, format_args!("{why}"))?;
        let page = page_and_total().0;
        let why = format_args!("shared memory is aligned to at most {page} bytes; ask for less");
        require(offers.iter().all(|offer| offer.alignment <= page), MPI_ERR_RMA_SHARED, why)?;
        let (mut starts, mut len) =
            (Vec::new(), SharedSegment::bytes(offers.len()).next_multiple_of(page));
        for offer in offers {
            // A part that may lie anywhere gets pages of its own.
            starts.push(len.next_multiple_of(if offer.alignment > 1 { page } else { 1 }));
            len = starts[starts.len() - 1].saturating_add(offer.size).min(isize::MAX as usize);
        }

        // The key works for as long as this lives.
        let mut first = None;
        let answer = comm.bcast_result_of(0, || {
            let is_late = may_be_late(len)?;
            let failure = |cause| Error::new(MPI_ERR_RMA_SHARED, cannot_map(cause));
            let (region, key) = SharedRegion::create(1).map_err(failure)?;
            first = Some(region);
            if is_late {
                // A touch past the end of the region's file would raise SIGBUS.
                key.reserve(len as u64 - 1..len as u64).map_err(failure)?;
            }
            Ok([key.as_bytes(), is_late.as_bytes()].concat())
        })?;
        let (key, is_late): (RegionKey, _) = (values_in(&answer)[0], answer.ends_with(&[1]));
        let map = |start: usize, len, reserved| {
            let region = SharedRegion::attach_start(&key, start as u64, len, reserved);
            agree(comm, MPI_ERR_RMA_SHARED, region.map_err(cannot_map))
        };
        if !is_late {
            // The kernel puts a page near the core that reserves it, so each rank begins with its own.
            let (ours, size) = (starts[comm.rank as usize], offers[comm.rank as usize].size);
            map(ours - ours % page, ours % page + size, ours % page + size)?;
        }
        let region = map(0, len, if is_late { 1 } else { len })?;
        let base = |(offer, start): (&Offer, usize)| match offer.size == 0 && offer.alignment > 1 {
            // An empty part has an address only to show where it lies between its neighbours.
            true => Some(ptr::null_mut()),
            false => Some(region.as_ptr().wrapping_add(start)),
        };
        let bases = offers.iter().zip(starts).map(base).collect();
        let segment = SharedSegment::at_start_of(region, offers.len());
        segment.promised.set(if is_late { len } else { 0 });
        Ok(Layout { bases, segment: Some(segment), allocation: None })
    }
}

fn cannot_map(cause: std::io::Error) -> String {
    format!("shared memory cannot be mapped: {cause}")
}

/// This rank's `outcome` if every rank's is good, or else the same error everywhere.
fn agree<T>(comm: &Communicator, class: c_int, outcome: Result<T, String>) -> Result<T> {
    let votes = comm.allgather_value(u8::from(outcome.is_ok()))?;
    if let Some(rank) = votes.iter().position(|&vote| vote == 0) {
        let why = outcome.as_ref().err().map_or("", String::as_str);
        let error = || Err(Error::new(class, format!("rank {rank} has no memory for win: {why}")));
        comm.bcast_result_of(rank as u32, error)?;
    }
    outcome.map_err(|why| Error::new(class, why))
}
