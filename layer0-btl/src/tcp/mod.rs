//! The `tcp` BTL reaches any rank that the network does.
//!
//! This file is the path of a fragment over an open connection; `writer.rs` and `reader.rs` make the
//! system calls, in the format of `wire.rs`. The rest of the folder is rarer work:
//!
//! | Files | Question |
//! |---|---|
//! | `open.rs`, `network.rs`, `params.rs` | Where does a rank listen, and which of a peer's addresses are worth trying? |
//! | `connect.rs`, `dial.rs`, `accept.rs` | How is a connection made, on first use? |
//! | `burst.rs` | How do many short sends share a packet? |
//! | `close.rs`, `keepalive.rs` | Has the peer finished, or died, or been cut off? |
//! | `port.rs`, `message_socket.rs` | How do two jobs meet, for `MPI_Comm_connect`? |

mod accept;
mod burst;
mod close;
mod connect;
mod dial;
mod keepalive;
mod message_socket;
mod network;
mod open;
mod params;
mod poller;
mod port;
mod reader;
mod wire;
mod writer;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glass_os as os;
use slab::Slab;
use socket2::Socket;

use self::accept::PendingConnection;
use self::dial::Dial;
use self::keepalive::Keepalive;
pub use self::message_socket::MessageSocket;
use self::network::Network;
pub use self::network::{ignore_absent_interfaces, stays_on_loopback};
use self::open::Contact;
pub(crate) use self::params::COMPONENT;
use self::poller::Poller;
pub use self::port::{Connector, Port};
use self::reader::Reader;
use self::wire::{Prefix, Secret};
use self::writer::{Writer, is_transient};
use crate::{Btl, Event, Fragment, Inbox, Limits, Peer, Result, Runtime, Sent, Sleep};

/// The poller's key for the listening sockets and the pending connections.
const INCOMING: usize = usize::MAX;

/// Where fragments for a peer go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Path {
    Unused,
    Open(usize),
    /// The peer has said goodbye.
    Closed,
}

struct Connection {
    peer: Peer,
    socket: Socket,
    /// Present from when we dial until the peer has accepted the connection.
    dial: Option<Dial>,
    reader: Reader,
    writer: Writer,
}

/// The TCP transport.
pub struct TcpBtl {
    runtime: Rc<Runtime>,
    limits: Limits,
    connect_timeout: Duration,
    gathers_bursts: bool,
    keepalive: Keepalive,
    /// `None` until a connection leaves this host.
    next_keepalive_check: Option<Instant>,
    network: Network,
    secret: Secret,
    contacts: BTreeMap<Peer, Contact>,
    paths: Vec<Path>,
    connections: Slab<Connection>,
    /// The connections whose writers hold bytes.
    unflushed: BTreeSet<usize>,
    /// The connections on which either side may be in a burst.
    bursting: Vec<usize>,
    pending: VecDeque<PendingConnection>,
    poller: Poller,
    /// The clock tick in which we last looked for new connections.
    last_tick: Option<i64>,
}

impl TcpBtl {
    fn path(&self, peer: Peer) -> Path {
        self.paths.get(peer.index()).copied().unwrap_or(Path::Unused)
    }

    /// Did any bytes come?
    fn receive(&mut self, key: usize, inbox: &mut dyn Inbox) -> Result<bool> {
        if self.connections[key].dial.is_some() {
            self.continue_dialling(key)?;
        }
        let Connection { peer, socket, reader, dial: None, .. } = &mut self.connections[key] else {
            return Ok(false);
        };
        let outcome = reader.read(&*socket, *peer, inbox).and_then(|bytes| {
            self.runtime.events.emit(|| system_call("recv", *peer, bytes));
            reader.deliver(*peer, inbox)
        });
        if reader.owes_ack {
            self.bursting.push(key);
        }
        match outcome {
            Ok(()) => Ok(true),
            Err(cause) if is_transient(&cause) => Ok(false),
            Err(cause) => self.connection_ended(key, &cause).map(|()| true),
        }
    }

    #[inline]
    fn end_bursts(&mut self) {
        while let Some(key) = self.bursting.pop() {
            let Some(Connection { socket, reader, writer, .. }) = self.connections.get_mut(key)
            else {
                continue;
            };
            writer.burst.end(socket);
            if std::mem::take(&mut reader.owes_ack) {
                burst::acknowledge(socket);
            }
        }
    }

    /// Pushes on the bytes that the kernel refused earlier. Did it take any?
    #[cold]
    fn flush(&mut self) -> Result<bool> {
        let mut moved = false;
        for key in self.unflushed.clone() {
            if !self.continue_dialling(key)? {
                continue;
            }
            let Connection { peer, socket, writer, .. } = &mut self.connections[key];
            let bytes = writer.flush(socket);
            if bytes > 0 {
                self.runtime.events.emit(|| system_call("send", *peer, bytes));
                moved = true;
            }
            if writer.is_empty() {
                self.unflushed.remove(&key);
            }
        }
        Ok(moved)
    }
}

fn system_call(call: &'static str, peer: Peer, bytes: usize) -> Event<'static> {
    Event::SystemCall { btl: "tcp", call, peer, bytes }
}

impl Btl for TcpBtl {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn address(&self) -> Vec<u8> {
        self.own_address()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        self.add_contact(peer, address).is_some()
    }

    // ANCHOR: send
    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let key = match self.path(to) {
            Path::Open(key) if self.unflushed.contains(&key) => return Ok(Sent::Full),
            Path::Open(key) => key,
            Path::Unused => self.dial(to)?,
            Path::Closed => return Ok(Sent::Done),
        };
        let is_connected = self.connections[key].dial.is_none() || self.continue_dialling(key)?;
        let Connection { socket, writer, .. } = &mut self.connections[key];
        if !is_connected {
            writer.append_frame(Prefix::of(&fragment, false), &fragment);
        } else {
            let was_idle = writer.burst.is_idle();
            let bytes = writer.write_frame(socket, &fragment);
            self.bursting.extend((was_idle && !writer.burst.is_idle()).then_some(key));
            self.runtime.events.emit(|| system_call("send", to, bytes));
        }
        if writer.is_empty() {
            return Ok(Sent::Done);
        }
        self.unflushed.insert(key);
        Ok(Sent::Buffered)
    }
    // ANCHOR_END: send

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        self.end_bursts();
        let mut moved = !self.unflushed.is_empty() && self.flush()?;
        // New connections are rare, so with fewer than two open ones we ask epoll only once a tick.
        let tick = Some(os::coarse_tick());
        let is_new_tick = self.last_tick != tick;
        if is_new_tick {
            self.last_tick = tick;
            if self.next_keepalive_check.is_some_and(|time| time <= Instant::now()) {
                self.check_keepalives()?;
            }
        }
        if is_new_tick || self.connections.len() > 1 {
            let mut has_incoming = false;
            for key in self.poller.readable() {
                has_incoming |= key == INCOMING;
                moved |= key != INCOMING && self.receive(key, inbox)?;
            }
            moved |= has_incoming && self.accept_connections()?;
        } else if let Some((only, _)) = self.connections.iter().next() {
            moved |= self.receive(only, inbox)?;
        }
        Ok(moved)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.end_bursts();
        sleep.until_readable(self.poller.descriptor());
        for connection in self.unflushed.iter().map(|&key| &self.connections[key]) {
            sleep.until_writable(connection.socket.as_raw_fd());
            connection.dial.as_ref().inspect(|dial| dial.limit(sleep));
        }
        if let Some(time) = self.next_keepalive_check {
            sleep.look_again_after(time.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    fn disarm(&mut self) {
        self.last_tick = None;
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        self.unflushed.iter().all(|&key| self.connections[key].peer != peer)
    }
}
