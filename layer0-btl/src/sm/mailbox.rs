//! A rank's one shared region: a flag that says it sleeps, and the rings that peers add to it.
//!
//! A sender makes its ring without the receiver's help, since the receiver may be computing. It
//! takes the next free stretch of the region, and pushes it on a list that the receiver watches.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use glass_os::{Doorbell, RegionKey, SharedRegion, SplitFence};

use super::Address;
use super::ring::{Introduction, Reader, Ring, Writer};
use crate::{ProcessName, Sleep};

/// Rings start at multiples of this, which no page size exceeds.
const ALIGNMENT: u64 = 64 << 10;

#[repr(C)]
struct Header {
    asleep: AtomicBool,
    bytes_taken: AtomicU64,
    /// The offset of the ring announced last, plus the logarithm of its arena's size; or 0.
    newest_ring: AtomicU64,
}

#[inline]
fn header(region: &SharedRegion) -> &Header {
    // SAFETY: every mailbox mapping starts with a `Header`, which is all atomics and valid as zeros.
    unsafe { &*region.as_ptr().cast() }
}

fn map_ring(key: &RegionKey, announcement: u64) -> io::Result<Ring> {
    let (offset, arena_len) = (announcement & !(ALIGNMENT - 1), 1 << (announcement % 32));
    let region =
        SharedRegion::attach_start(key, offset, Ring::region_len(arena_len), Ring::SLOTS_LEN)?;
    // SAFETY: the length is right, and only the rank that took this stretch and its owner map it.
    Ok(unsafe { Ring::new(region, arena_len) })
}

/// This rank's mailbox.
pub(super) struct Mailbox {
    region: SharedRegion,
    pub key: RegionKey,
    pub doorbell: Doorbell,
    pub fence: SplitFence,
}

impl Mailbox {
    pub fn new() -> io::Result<Mailbox> {
        let (region, key) = SharedRegion::create(size_of::<Header>())?;
        Ok(Mailbox { region, key, doorbell: Doorbell::new()?, fence: SplitFence::register() })
    }

    #[inline]
    pub fn has_new_rings(&self) -> bool {
        header(&self.region).newest_ring.load(Relaxed) != 0
    }

    pub fn take_new_rings(&self) -> io::Result<Vec<(Introduction, Reader)>> {
        let mut rings = Vec::new();
        let mut announcement = header(&self.region).newest_ring.swap(0, Acquire);
        while announcement != 0 {
            let ring = map_ring(&self.key, announcement)?;
            announcement = ring.introduction().previous;
            rings.push((ring.introduction(), Reader::new(ring)));
        }
        Ok(rings)
    }

    /// After this, the caller must look at its rings once more.
    // ANCHOR: fall_asleep
    pub fn fall_asleep(&self, sleep: &mut Sleep) {
        sleep.until_readable(self.doorbell.as_raw_fd());
        let asleep = &header(&self.region).asleep;
        if !asleep.swap(true, Relaxed) && !self.fence.heavy() {
            sleep.cancel();
        }
    }
    // ANCHOR_END: fall_asleep

    pub fn wake_up(&self) {
        header(&self.region).asleep.store(false, Relaxed);
        self.doorbell.silence();
    }
}

/// A peer's mailbox.
pub(super) struct Neighbour {
    address: Address,
    region: SharedRegion,
    fence: SplitFence,
    /// Where our ring lies, while it has memory only for its slots.
    unreserved: Option<Range<u64>>,
}

impl Neighbour {
    #[cold]
    pub fn attach(address: Address, ours: SplitFence) -> io::Result<Neighbour> {
        let region = SharedRegion::attach(&address.mailbox, 0, size_of::<Header>())?;
        let fence = SplitFence { is_split: ours.is_split && address.splits_fences != 0 };
        Ok(Neighbour { address, region, fence, unreserved: None })
    }

    /// Adds a ring to the peer's mailbox, for `writer` at `address` to fill. Until
    /// [`Neighbour::reserve_arena`], it takes only fragments that fit in a slot.
    pub fn add_ring(
        &mut self,
        writer: ProcessName,
        address: Address,
        arena_len: usize,
    ) -> io::Result<Writer> {
        let header = header(&self.region);
        let len = (Ring::region_len(arena_len) as u64).next_multiple_of(ALIGNMENT);
        let offset = ALIGNMENT + header.bytes_taken.fetch_add(len, Relaxed);
        let announcement = offset + u64::from(arena_len.ilog2());
        let mut ring = map_ring(&self.address.mailbox, announcement)?;
        let _always_some = header.newest_ring.fetch_update(Release, Relaxed, |previous| {
            ring.introduce(Introduction { writer, address, previous });
            Some(announcement)
        });
        self.unreserved = Some(offset..offset + Ring::region_len(arena_len) as u64);
        Ok(Writer::new(ring))
    }

    /// Many rings carry only short fragments, so the rest of one gets its memory when it is needed.
    #[inline]
    pub fn reserve_arena(&mut self) -> io::Result<()> {
        if let Some(ring) = &self.unreserved {
            self.address.mailbox.reserve(ring.clone())?;
            self.unreserved = None;
        }
        Ok(())
    }

    /// Ask after a store that the peer may be waiting for. The fence here and the one in
    /// [`Mailbox::fall_asleep`] ensure that either we see its flag or it sees our store.
    // ANCHOR: wake
    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.fence.light();
        header(&self.region).asleep.load(Relaxed)
    }
    // ANCHOR_END: wake

    /// The bell is opened each time, which is quick beside a wake-up and keeps no descriptor.
    #[cold]
    pub fn ring_doorbell(&self) -> io::Result<()> {
        if !header(&self.region).asleep.swap(false, Relaxed) {
            return Ok(());
        }
        match Doorbell::of(self.address.mailbox.pid(), self.address.doorbell) {
            Ok(doorbell) => doorbell.ring(),
            Err(cause) if cause.raw_os_error() == Some(libc::EMFILE) => return Err(cause),
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => return Err(cause),
            // It woke by itself, and has finished since.
            Err(_) => {}
        }
        Ok(())
    }
}
