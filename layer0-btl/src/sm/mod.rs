//! The `sm` BTL joins ranks on one host through shared memory.
//!
//! A sender has a ring (`ring.rs`) in the receiver's mailbox (`mailbox.rs`). A send is a copy into the
//! ring and a receive is a copy out, with no system call unless the receiver has to be woken. Where
//! traffic flows both ways, longer payloads go in bounce buffers (`bounce.rs`). The rest is rarer work:
//!
//! | File | Question |
//! |---|---|
//! | `connect.rs`, `params.rs` | How are mailboxes and rings made, how large, and when are they given back? |
//! | `shared_ring.rs` | What if there are too many senders for each to have a ring? |
//! | `sleep.rs` | How does a rank sleep, and who wakes it? |

mod bounce;
mod connect;
mod mailbox;
mod params;
mod ring;
mod shared_ring;
mod sleep;

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{Ordering, fence};

use glass_os::{NamedDoorbell, SharedRegion};
use zerocopy::IntoBytes;

use self::bounce::Pool;
use self::mailbox::{Address, Mailbox};
pub(crate) use self::params::COMPONENT;
pub use self::params::SINGLE_COPY;
use self::params::Settings;
use self::ring::{Reader, Writer, fits_in_slot};
use crate::{Btl, Error, Event, Fragment, Inbox, Limits, Peer, Result, Runtime, Sent, Sleep};

/// The way to one peer. It holds no shared memory until it is used.
struct Route {
    address: Address,
    outgoing: Option<Outgoing>,
    pool: Pool,
    /// Has its memory been given back? A late credit or wake-up for such a peer is dropped.
    has_ended: bool,
}

/// A peer's mailbox, and the ring in it that this rank writes.
struct Outgoing {
    mailbox: Mailbox,
    writer: Writer,
    /// If not, `writer` is for the shared ring.
    has_own_ring: bool,
    /// Where the ring's arena lies, until it has memory. Many rings carry only short fragments.
    unreserved: Option<Range<u64>>,
    /// How many fragments have gone through the shared ring.
    fragments_shared: usize,
    /// Was the last fragment refused, and if so, was that because the shared ring was locked?
    was_full: bool,
    was_locked: bool,
    /// Is the peer in another job?
    is_outsider: bool,
}

impl Outgoing {
    #[inline]
    fn is_ready_for(&self, Fragment { header, payload, .. }: &Fragment) -> bool {
        self.has_own_ring
            && (self.unreserved.is_none() || fits_in_slot(header.len(), payload.len()))
    }
}

/// A ring in this rank's mailbox that one peer writes.
struct Incoming {
    peer: Peer,
    reader: Reader,
    region: Rc<SharedRegion>,
}

/// The shared-memory transport.
pub struct SmBtl {
    runtime: Rc<Runtime>,
    settings: Settings,
    /// It comes before `routes`, so that it is closed by the time that they tell peers of our end.
    doorbell: NamedDoorbell,
    mailbox: Mailbox,
    routes: Vec<Option<Box<Route>>>,
    /// The rings that one peer each writes, and which of them was looked at last.
    incoming: Vec<Incoming>,
    turn: usize,
    shared_ring: Reader,
    /// The peers of other jobs with which we share memory.
    outsiders: Vec<Peer>,
}

#[inline]
fn route(routes: &mut [Option<Box<Route>>], peer: Peer) -> &mut Route {
    routes[peer.index()].as_mut().expect("a peer is reached before it is used")
}

impl SmBtl {
    /// Delivers from the ring whose turn it is. A turn ends at a release, so one busy sender cannot
    /// keep us from the others.
    #[inline(never)]
    fn read_ring(&mut self, inbox: &mut dyn Inbox) -> Result<()> {
        let Incoming { peer, ref mut reader, .. } = self.incoming[self.turn];
        let Route { pool, .. } = route(&mut self.routes, peer);
        loop {
            let deliver = |tag, header: &_, payload: &_| inbox.deliver(peer, tag, header, payload);
            let found = reader.read(pool, deliver).map_err(|_| damaged(peer))?;
            if !found || reader.has_much_to_release() || inbox.is_satisfied() {
                break;
            }
        }
        if reader.has_much_to_release() {
            reader.release();
            if self.mailbox.has_waiters() {
                self.wake_writers()?;
            }
        }
        Ok(())
    }
}

fn damaged(peer: Peer) -> Error {
    Error::Protocol { peer, why: "its ring is damaged" }
}

impl Btl for SmBtl {
    fn limits(&self) -> Limits {
        self.settings.limits
    }

    fn address(&self) -> Vec<u8> {
        self.mailbox.address.as_bytes().to_vec()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.add_route_if_near(peer, address)
    }

    // ANCHOR: send
    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let is_ready = |outgoing: &Outgoing| outgoing.is_ready_for(&fragment);
        if !route(&mut self.routes, to).outgoing.as_ref().is_some_and(is_ready) {
            if route(&mut self.routes, to).has_ended {
                return Ok(Sent::Done);
            }
            self.connect(to, &fragment)?;
        }
        let Route { outgoing, pool, .. } = route(&mut self.routes, to);
        let outgoing = outgoing.as_mut().expect("it is connected");
        let sent = if outgoing.has_own_ring {
            outgoing.writer.write(&fragment, pool)
        } else {
            outgoing.write_to_shared_ring(&fragment, &self.runtime, &self.doorbell)
        };
        outgoing.was_full = sent == Sent::Full;
        if sent == Sent::Done && outgoing.mailbox.is_asleep() {
            self.wake(to)?;
            self.runtime.events.emit(|| system_call("sendto", to, 0));
        }
        Ok(sent)
    }
    // ANCHOR_END: send

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let mut moved = !self.shared_ring.is_empty() && self.read_shared_ring(inbox, false)?;
        if self.mailbox.has_news() {
            moved |= self.read_news(inbox)?;
        }
        for _ in 0..self.incoming.len() {
            self.turn = if self.turn + 1 < self.incoming.len() { self.turn + 1 } else { 0 };
            if !self.incoming[self.turn].reader.is_empty() {
                self.read_ring(inbox)?;
                moved = true;
                if inbox.is_satisfied() {
                    break;
                }
            }
        }
        Ok(moved)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.fall_asleep(sleep);
        Ok(())
    }

    fn disarm(&mut self) {
        self.wake_up();
    }

    fn get(&mut self, from: Peer, address: u64, into: &mut [u8]) -> bool {
        let Address { key, pid_namespace, .. } = route(&mut self.routes, from).address;
        // In another namespace, the same number is another process.
        let knows_pid = pid_namespace != 0 && pid_namespace == self.mailbox.address.pid_namespace;
        let copied = self.settings.single_copy
            && knows_pid
            && glass_os::read_memory_of(key.pid(), address, into).is_ok();
        // Whatever the peer published before it changed those bytes must be visible after this. Its
        // side of that is the fence in `is_asleep`, which follows each fragment that it sends.
        fence(Ordering::SeqCst);
        if copied {
            self.runtime.events.emit(|| system_call("process_vm_readv", from, into.len()));
        }
        copied
    }

    fn wake(&mut self, peer: Peer) -> Result<()> {
        let outgoing = match route(&mut self.routes, peer) {
            Route { outgoing: Some(outgoing), .. } => outgoing,
            Route { has_ended: true, .. } => return Ok(()),
            _ => self.map_mailbox_of(peer)?,
        };
        if outgoing.mailbox.is_asleep() { self.ring_doorbell(peer) } else { Ok(()) }
    }
}

fn system_call(call: &'static str, peer: Peer, bytes: usize) -> Event<'static> {
    Event::SystemCall { btl: "sm", call, peer, bytes }
}
