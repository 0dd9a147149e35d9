//! Making a mailbox, adding a ring to a peer's, and giving memory back when a peer has ended.
//!
//! A sender takes the next free stretch of the receiver's mailbox for its ring, and pushes it on a list
//! that the receiver watches. A mailbox takes only so many rings; other senders use the shared ring.
#![allow(unsafe_code)]

use std::io;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use glass_os::{NamedDoorbell, RegionKey, SharedRegion};
use zerocopy::FromBytes;

use super::bounce::{Buffers, Pool};
use super::mailbox::{Address, Header, Mailbox};
use super::params::Settings;
use super::ring::{Reader, Ring, Writer, fits_in_slot};
use super::{Incoming, Outgoing, Route, SmBtl, route};
use crate::{Error, Fragment, Inbox, Peer, ProcessName, Result, Runtime};

/// Rings start at multiples of this, which no page size exceeds.
const ALIGNMENT: usize = 64 << 10;
/// How much of a mailbox comes before the shared ring's arena.
const BEFORE_SHARED_ARENA: usize = size_of::<Header>() + Ring::SLOTS_LEN;

/// Who writes a ring, and the ring that was added before it. It lies in front of the ring.
#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Introduction {
    writer: ProcessName,
    address: Address,
    previous: u64,
}

/// One sender's stretch of a mailbox: an [`Introduction`], a ring, and its bounce buffers.
struct Stretch {
    region: Rc<SharedRegion>,
    arena_len: usize,
}

impl Stretch {
    const BEFORE_ARENA: usize = size_of::<Introduction>() + Ring::SLOTS_LEN;

    fn len(arena_len: usize) -> usize {
        Stretch::BEFORE_ARENA + arena_len + Buffers::len(arena_len)
    }

    /// An entry of the list of new rings is an offset, plus the logarithm of the arena's size.
    fn map(key: &RegionKey, entry: u64) -> io::Result<Stretch> {
        let (offset, arena_len) = (entry - entry % ALIGNMENT as u64, 1 << (entry % 32));
        let len = Stretch::len(arena_len);
        let region = SharedRegion::attach_start(key, offset, len, Stretch::BEFORE_ARENA)?;
        Ok(Stretch { region: Rc::new(region), arena_len })
    }

    fn parts(&self) -> (Ring, Buffers) {
        let Stretch { ref region, arena_len } = *self;
        // SAFETY: they lie one after the other in the region. Only the rank that took this stretch and
        // the mailbox's owner map it, once each.
        unsafe {
            let ring = Ring::new(region, size_of::<Introduction>(), arena_len);
            (ring, Buffers::new(region, Stretch::BEFORE_ARENA + arena_len, arena_len))
        }
    }
}

impl Mailbox {
    fn create(settings: &Settings, doorbell: u64) -> io::Result<Mailbox> {
        let len = BEFORE_SHARED_ARENA + settings.shared_arena_len;
        let (region, key) = SharedRegion::create_start(len, BEFORE_SHARED_ARENA)?;
        let address = Address {
            key,
            doorbell,
            sharing_domain: glass_os::sharing_domain()?,
            pid_namespace: glass_os::pid_namespace().unwrap_or(0),
            shared_arena_len: settings.shared_arena_len as u64,
        };
        Ok(Mailbox { region: Rc::new(region), address })
    }

    fn attach(address: Address) -> io::Result<Mailbox> {
        let len = BEFORE_SHARED_ARENA + address.shared_arena_len as usize;
        let region = Rc::new(SharedRegion::attach_start(&address.key, 0, len, 0)?);
        Ok(Mailbox { region, address })
    }

    /// The length of the header and the shared ring.
    fn mapped_len(&self) -> usize {
        BEFORE_SHARED_ARENA + self.address.shared_arena_len as usize
    }

    fn shared_ring(&self) -> Ring {
        let arena_len = self.address.shared_arena_len as usize;
        // SAFETY: the mapping is that long. Only the owner reads it, and writers take its lock.
        unsafe { Ring::new(&self.region, size_of::<Header>(), arena_len) }
    }
}

impl Outgoing {
    /// Counts a ring for this rank against the mailbox's limit, if it should have one by now.
    fn gets_own_ring(&self, settings: &Settings) -> bool {
        let rings = &self.mailbox.header().rings;
        // A peer in another job may have a shared ring that is too small for our fragments.
        let shared_arena_len = self.mailbox.address.shared_arena_len as usize;
        let must = settings.limits.max_payload() > Ring::max_payload(shared_arena_len);
        let has_earned_one = self.fragments_shared >= settings.ring_threshold;
        let take =
            |rings| (must || has_earned_one && rings < settings.max_rings).then(|| rings + 1);
        rings.fetch_update(Relaxed, Relaxed, take).is_ok()
    }

    fn add_ring(
        &mut self,
        settings: &Settings,
        (writer, address): (ProcessName, Address),
        pool: &mut Pool,
    ) -> io::Result<()> {
        let (header, len) = (self.mailbox.header(), Stretch::len(settings.arena_len));
        let offset = self.mailbox.mapped_len().next_multiple_of(ALIGNMENT) as u64
            + header.bytes_taken.fetch_add(len.next_multiple_of(ALIGNMENT) as u64, Relaxed);
        let entry = offset + u64::from(settings.arena_len.ilog2());
        let stretch = Stretch::map(&self.mailbox.address.key, entry)?;
        let _always_ok = header.newest_ring.fetch_update(Release, Relaxed, |previous| {
            let introduction = Introduction { writer, address, previous };
            // SAFETY: the stretch starts with room for it, and the owner does not know of it yet.
            unsafe { stretch.region.as_ptr().cast::<Introduction>().write(introduction) };
            Some(entry)
        });
        let (ring, buffers) = stretch.parts();
        if settings.bounce_buffers {
            pool.add_ours(buffers);
        }
        (self.writer, self.has_own_ring) = (Writer::new(ring), true);
        self.unreserved = Some(offset..offset + len as u64);
        Ok(())
    }
}

impl Drop for Outgoing {
    /// A peer in another job may run on for long, so it is told to give back what it keeps for us.
    fn drop(&mut self) {
        if self.is_outsider {
            self.mailbox.header().peer_has_ended.store(true, Release);
        }
    }
}

impl SmBtl {
    /// Makes this rank's mailbox.
    pub fn open(runtime: &Rc<Runtime>) -> Result<SmBtl> {
        let settings = Settings::read(runtime)?;
        let doorbell = NamedDoorbell::new().map_err(Error::system("make a doorbell"))?;
        let mailbox = Mailbox::create(&settings, doorbell.name());
        let mailbox = mailbox.map_err(Error::system("make a shared-memory mailbox"))?;
        let shared_ring = Reader::new(mailbox.shared_ring());
        let (runtime, (routes, incoming, turn, outsiders)) = (runtime.clone(), Default::default());
        Ok(SmBtl {
            runtime,
            settings,
            doorbell,
            mailbox,
            routes,
            incoming,
            turn,
            shared_ring,
            outsiders,
        })
    }

    pub(super) fn add_route_if_near(&mut self, peer: Peer, address: &[u8]) -> bool {
        let Ok(address) = Address::read_from_bytes(address) else { return false };
        let is_near = peer != self.runtime.modex.me()
            && self.runtime.modex.is_local(peer)
            && address.sharing_domain == self.mailbox.address.sharing_domain;
        if is_near {
            self.add_route(peer, address);
        }
        is_near
    }

    fn add_route(&mut self, peer: Peer, address: Address) -> &mut Route {
        self.routes.resize_with(self.routes.len().max(peer.index() + 1), || None);
        let new =
            || Box::new(Route { address, outgoing: None, pool: Pool::default(), has_ended: false });
        self.routes[peer.index()].get_or_insert_with(new)
    }

    /// Maps what `fragment` needs: the peer's mailbox, perhaps a ring of our own, and an arena.
    #[cold]
    pub(super) fn connect(&mut self, to: Peer, fragment: &Fragment) -> Result<()> {
        if route(&mut self.routes, to).outgoing.is_none() {
            self.map_mailbox_of(to)?;
        }
        let Route { outgoing, pool, address, .. } = route(&mut self.routes, to);
        let outgoing = outgoing.as_mut().expect("its mailbox is mapped");
        if !outgoing.has_own_ring && outgoing.gets_own_ring(&self.settings) {
            let me = (self.runtime.modex.name_of(self.runtime.modex.me()), self.mailbox.address);
            outgoing.add_ring(&self.settings, me, pool).map_err(|why| cannot_share(to, why))?;
        }
        if let Some(arena) = outgoing.unreserved.clone()
            && !fits_in_slot(fragment.header.len(), fragment.payload.len())
        {
            address.key.reserve(arena).map_err(|why| cannot_share(to, why))?;
            outgoing.unreserved = None;
        }
        Ok(())
    }

    #[cold]
    pub(super) fn map_mailbox_of(&mut self, peer: Peer) -> Result<&mut Outgoing> {
        let is_outsider = self.note_if_outsider(peer);
        let route = route(&mut self.routes, peer);
        let mailbox = Mailbox::attach(route.address);
        let mailbox = mailbox.map_err(|why| cannot_share(peer, why))?;
        Ok(route.outgoing.insert(Outgoing {
            writer: Writer::new(mailbox.shared_ring()),
            unreserved: Some(0..mailbox.mapped_len() as u64),
            mailbox,
            has_own_ring: false,
            fragments_shared: 0,
            was_full: false,
            was_locked: false,
            is_outsider,
        }))
    }

    /// Takes up the rings that peers have added, and lets go of peers that have ended. Was anything delivered?
    #[cold]
    pub(super) fn read_news(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut entry = self.mailbox.header().newest_ring.swap(0, Acquire);
        // What those peers sent before they had rings must be delivered first.
        let moved = self.read_shared_ring(inbox, true)?;
        while entry != 0 {
            let stretch = Stretch::map(&self.mailbox.address.key, entry);
            let stretch = stretch.map_err(Error::system("map a peer's ring"))?;
            // SAFETY: its writer stored it before adding the entry, and any bytes are valid.
            let introduction = unsafe { stretch.region.as_ptr().cast::<Introduction>().read() };
            let peer = self.runtime.modex.peer_named(introduction.writer);
            let (ring, buffers) = stretch.parts();
            self.add_route(peer, introduction.address).pool.add_theirs(buffers);
            let reader = Reader::new(ring);
            self.incoming.push(Incoming { peer, reader, region: stretch.region });
            self.note_if_outsider(peer);
            entry = introduction.previous;
        }
        if self.mailbox.header().peer_has_ended.swap(false, Acquire) {
            for peer in std::mem::take(&mut self.outsiders) {
                let has_ended =
                    NamedDoorbell::is_gone(route(&mut self.routes, peer).address.doorbell);
                if !(has_ended && self.release(peer)) {
                    self.outsiders.push(peer);
                }
            }
        }
        Ok(moved)
    }

    /// Is `peer` in another job? Such peers come and go.
    fn note_if_outsider(&mut self, peer: Peer) -> bool {
        let is_outsider = peer.index() >= self.runtime.modex.size();
        if is_outsider && !self.outsiders.contains(&peer) {
            self.outsiders.push(peer);
            // One that was killed could not tell us, so look whenever their number has doubled.
            if self.outsiders.len().is_power_of_two() {
                self.mailbox.header().peer_has_ended.store(true, Relaxed);
            }
        }
        is_outsider
    }

    /// Gives back all the memory shared with a peer that has ended, unless some of it may be unread.
    fn release(&mut self, peer: Peer) -> bool {
        let header = self.mailbox.header();
        let ring = self.incoming.iter().position(|incoming| incoming.peer == peer);
        let is_unread = |ring: usize| !self.incoming[ring].reader.is_empty();
        if header.newest_ring.load(Acquire) != 0 || ring.is_some_and(is_unread) {
            header.peer_has_ended.store(true, Relaxed);
            return false;
        }
        let route = route(&mut self.routes, peer);
        (route.outgoing, route.pool, route.has_ended) = (None, Pool::default(), true);
        if let Some(Incoming { reader, region, .. }) = ring.map(|it| self.incoming.swap_remove(it))
        {
            drop(reader);
            Rc::into_inner(region).expect("its reader and its pool are gone").discard();
            header.rings.fetch_sub(1, Relaxed);
        }
        true
    }
}

fn cannot_share(peer: Peer, cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::NotFound {
        return Error::Lost { peer, why: "its process has ended".into() };
    }
    let cause = Error::system("open its shared memory")(cause);
    Error::Unreachable { peer, why: format!("{cause}; --mca btl ^sm does without shared memory") }
}
