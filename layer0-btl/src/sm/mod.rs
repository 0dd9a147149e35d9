//! The `sm` BTL joins ranks on one host through shared memory.
//!
//! Each sender has its own ring (`ring.rs`) in each receiver's mailbox (`mailbox.rs`), made when it
//! first sends. A send is a copy into the ring and a receive is a copy out, with no system call
//! unless the receiver has to be woken. Where traffic flows both ways, longer payloads ride in
//! `shuttles.rs` instead. `unread.rs` is what a sender does for them while it waits.

mod mailbox;
mod params;
mod ring;
mod shuttles;
mod unread;

use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::sync::atomic::{Ordering, fence};

use glass_os::{self as os, RegionKey, SplitFence};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use self::mailbox::{Mailbox, Neighbour};
pub(crate) use self::params::COMPONENT;
use self::params::Settings;
use self::ring::{Damaged, Reader, Writer};
use self::shuttles::Shuttles;
use self::unread::Unread;
use crate::{
    Btl, Error, Event, Fragment, Inbox, Limits, MAX_HEADER, Peer, Result, Runtime, Sent, Sleep,
};

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Address {
    mailbox: RegionKey,
    doorbell: i32,
    splits_fences: u32,
    identity: [u64; 3],
}

/// The way to one peer. It holds no memory until it is used.
struct Route {
    address: Address,
    neighbour: Option<Neighbour>,
    ring: Option<Writer>,
    shuttles: Shuttles,
    was_full: bool,
}

/// The shared-memory transport.
pub struct SmBtl {
    runtime: Rc<Runtime>,
    settings: Settings,
    address: Address,
    mailbox: Mailbox,
    routes: Vec<Option<Box<Route>>>,
    incoming: Vec<(Peer, Reader)>,
    /// Which of them was read last.
    turn: usize,
    staging: Vec<u8>,
    unread: Unread,
}

impl SmBtl {
    /// Makes this rank's mailbox.
    pub fn open(runtime: &Rc<Runtime>) -> Result<SmBtl> {
        let settings = Settings::read(runtime)?;
        let identity = os::sharing_identity().map_err(Error::system("share memory"))?;
        let mailbox = Mailbox::new().map_err(Error::system("make a shared-memory mailbox"))?;
        let (doorbell, splits_fences) =
            (mailbox.doorbell.as_raw_fd(), mailbox.fence.is_split.into());
        Ok(SmBtl {
            runtime: runtime.clone(),
            settings,
            address: Address { mailbox: mailbox.key, doorbell, splits_fences, identity },
            mailbox,
            routes: Vec::new(),
            incoming: Vec::new(),
            turn: 0,
            staging: Vec::new(),
            unread: Unread::new(runtime.modex.is_crowded()),
        })
    }

    fn add_route(&mut self, peer: Peer, address: Address) {
        self.routes.resize_with(self.routes.len().max(peer.index() + 1), || None);
        let (neighbour, ring, shuttles, was_full) = Default::default();
        let route = Route { address, neighbour, ring, shuttles, was_full };
        self.routes[peer.index()].get_or_insert(Box::new(route));
    }

    #[inline]
    fn route(&mut self, peer: Peer) -> &mut Route {
        self.routes[peer.index()].as_mut().expect("a peer is reached before it is used")
    }

    #[cold]
    fn connect(&mut self, to: Peer) -> Result<()> {
        let me = self.runtime.modex.name_of(self.runtime.modex.me());
        let (address, arena_len) = (self.address, self.settings.arena_len);
        let (fence, uses_shuttles) = (self.mailbox.fence, self.settings.shuttles);
        let rotates = os::is_intel() && !self.runtime.modex.is_crowded();
        let route = self.route(to);
        let ring = route.neighbour(fence).and_then(|peer| peer.add_ring(me, address, arena_len));
        let ring = route.ring.insert(ring.map_err(|cause| cannot_share(to, cause))?);
        if uses_shuttles {
            route.shuttles.add_ours(ring.berths(), rotates);
        }
        Ok(())
    }

    /// The way for a first fragment, a long one, or one that finds the ring full.
    #[inline(never)]
    fn send_any(&mut self, to: Peer, fragment: &Fragment) -> Result<Sent> {
        let route = self.routes[to.index()].as_mut().expect("a peer is reached before it is used");
        let (Some(ring), Some(neighbour)) = (&mut route.ring, &mut route.neighbour) else {
            self.connect(to)?;
            return self.send(to, *fragment);
        };
        if fragment.header.len() + fragment.payload.len() > MAX_HEADER {
            neighbour.reserve_arena().map_err(|cause| cannot_share(to, cause))?;
        }
        let written = ring.write(fragment, &mut route.shuttles, &mut self.staging);
        route.was_full = written.is_none();
        let Some(written) = written else { return Ok(Sent::Full) };
        self.unread.add(written);
        if neighbour.is_asleep() { self.wake_reader(to) } else { Ok(Sent::Done) }
    }

    #[cold]
    fn wake_reader(&mut self, to: Peer) -> Result<Sent> {
        self.wake(to)?;
        self.runtime.events.emit(|| system_call("write", to, 1));
        Ok(Sent::Done)
    }

    #[inline(never)]
    fn read_rings(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        if self.mailbox.has_new_rings() {
            self.accept_new_rings()?;
        }
        let mut moved = false;
        for _ in 0..self.incoming.len() {
            self.turn = if self.turn + 1 < self.incoming.len() { self.turn + 1 } else { 0 };
            let (peer, ref mut ring) = self.incoming[self.turn];
            if ring.is_empty() {
                continue;
            }
            let route = self.routes[peer.index()].as_mut().expect("a ring brings its route");
            // A turn ends at a release, so one busy sender cannot keep us from the others.
            loop {
                let deliver = |tag, header: &_, payload: &[u8]| {
                    self.unread.forget_if_answered(payload.len());
                    inbox.deliver(peer, tag, header, payload)
                };
                match ring.read(&mut route.shuttles, deliver) {
                    Ok(true) => moved = true,
                    Ok(false) => break,
                    Err(Damaged) => {
                        return Err(Error::Protocol { peer, why: "its ring is damaged" });
                    }
                }
                if ring.has_much_to_release() || inbox.is_satisfied() {
                    break;
                }
            }
            // A reply is likely, and its slot can cross while the layers above make it.
            route.ring.as_ref().inspect(|reply| reply.claim_next_slot());
            if ring.has_much_to_release() {
                ring.release();
                // It may be asleep, waiting for room. If it has finished, so much the better.
                match self.wake(peer) {
                    Ok(()) | Err(Error::Lost { .. }) => {}
                    Err(failure) => return Err(failure),
                }
            }
            if inbox.is_satisfied() {
                break;
            }
        }
        Ok(moved)
    }

    #[cold]
    fn accept_new_rings(&mut self) -> Result<()> {
        let rings = self.mailbox.take_new_rings().map_err(Error::system("map a peer's ring"))?;
        for (introduction, reader) in rings {
            let peer = self.runtime.modex.peer_named(introduction.writer);
            self.add_route(peer, introduction.address);
            self.route(peer).shuttles.add_theirs(reader.berths());
            self.incoming.push((peer, reader));
        }
        Ok(())
    }
}

impl Route {
    #[inline]
    fn neighbour(&mut self, fence: SplitFence) -> std::io::Result<&mut Neighbour> {
        match &mut self.neighbour {
            Some(neighbour) => Ok(neighbour),
            unattached => Ok(unattached.insert(Neighbour::attach(self.address, fence)?)),
        }
    }
}

fn system_call(call: &'static str, peer: Peer, bytes: usize) -> Event<'static> {
    Event::SystemCall { btl: "sm", call, peer, bytes }
}

#[cold]
fn cannot_share(peer: Peer, cause: std::io::Error) -> Error {
    if cause.kind() == std::io::ErrorKind::NotFound {
        return Error::Lost { peer, why: "its process has ended".into() };
    }
    let cause = Error::system("open its shared memory")(cause);
    Error::Unreachable { peer, why: format!("{cause}; --mca btl ^sm does without shared memory") }
}

impl Btl for SmBtl {
    fn limits(&self) -> Limits {
        self.settings.limits
    }

    fn address(&self) -> Vec<u8> {
        self.address.as_bytes().to_vec()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        let Ok(address) = Address::read_from_bytes(address) else { return false };
        let modex = &self.runtime.modex;
        let reaches =
            peer != modex.me() && modex.is_local(peer) && address.identity == self.address.identity;
        if reaches {
            self.add_route(peer, address);
        }
        reaches
    }

    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let route = self.routes[to.index()].as_mut().expect("a peer is reached before it is used");
        if let (Some(ring), Some(neighbour)) = (&mut route.ring, &route.neighbour)
            && ring.write_short(&fragment)
        {
            return if neighbour.is_asleep() { self.wake_reader(to) } else { Ok(Sent::Done) };
        }
        self.send_any(to, &fragment)
    }

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let is_idle = self.incoming.iter().all(|(_, ring)| ring.is_empty());
        if is_idle && !self.mailbox.has_new_rings() {
            self.unread.help_the_reader();
            return Ok(false);
        }
        self.read_rings(inbox)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.mailbox.fall_asleep(sleep);
        let mut has_work =
            self.mailbox.has_new_rings() || self.incoming.iter().any(|(_, ring)| !ring.is_empty());
        for route in self.routes.iter_mut().flatten().filter(|route| route.was_full) {
            has_work |= route.ring.as_mut().is_some_and(Writer::look_for_room);
        }
        if has_work {
            sleep.cancel();
        }
        Ok(())
    }

    fn disarm(&mut self) {
        self.mailbox.wake_up();
    }

    fn get(&mut self, from: Peer, address: u64, into: &mut [u8]) -> bool {
        let pid = self.route(from).address.mailbox.pid();
        let copied = self.settings.single_copy && os::read_memory_of(pid, address, into).is_ok();
        // Whatever the peer published before it changed those bytes must be visible after this.
        fence(Ordering::SeqCst);
        if copied {
            self.runtime.events.emit(|| system_call("process_vm_readv", from, into.len()));
        }
        copied
    }

    fn wake(&mut self, peer: Peer) -> Result<()> {
        let fence = self.mailbox.fence;
        let woken = self.route(peer).neighbour(fence).and_then(|neighbour| {
            if neighbour.is_asleep() { neighbour.ring_doorbell() } else { Ok(()) }
        });
        woken.map_err(|cause| cannot_share(peer, cause))
    }
}
