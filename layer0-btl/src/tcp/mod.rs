//! The `tcp` BTL reaches any rank that the network does.
//!
//! This file is the path of a fragment over an open connection; `writer.rs` and `reader.rs` make the
//! system calls, in the format of `wire.rs`. The rest of the folder is rarer work:
//!
//! | Files | Question |
//! |---|---|
//! | `network.rs`, `params.rs` | Where does a rank listen, and which of a peer's addresses are worth trying? |
//! | `connect.rs`, `dial.rs`, `answer.rs` | How is a connection made, on first use? |
//! | `burst.rs` | How do many short sends share a packet? |
//! | `close.rs`, `silence.rs` | Has the peer finished, or died, or been cut off? |
//! | `port.rs`, `line.rs` | How do two jobs meet, for `MPI_Comm_connect`? |

mod answer;
mod burst;
mod close;
mod connect;
mod dial;
mod line;
mod network;
mod params;
mod port;
mod reader;
mod silence;
mod wire;
mod writer;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::time::Duration;

use glass_os::{self as os, Poller};
use slab::Slab;
use socket2::Socket;

use self::answer::Stranger;
use self::dial::Dial;
pub use self::line::Line;
use self::network::Network;
pub(crate) use self::params::COMPONENT;
pub use self::port::{Caller, Port};
use self::reader::Reader;
use self::silence::Vigil;
use self::wire::{Prefix, Secret};
use self::writer::{Writer, is_passing};
use crate::{Btl, Error, Event, Fragment, Inbox, Limits, Peer, Result, Runtime, Sent, Sleep};

/// After so many looks within one tick of the clock, the next will come soon too.
const LOOKS_OF_A_SPIN: u32 = 64;

/// What a peer published.
struct Contact {
    secret: Secret,
    addresses: Vec<SocketAddr>,
}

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
    dial: Option<Dial>,
    reader: Reader,
    writer: Writer,
    /// It closes once its last bytes are written.
    is_retiring: bool,
}

impl Connection {
    fn new(peer: Peer, socket: Socket, dial: Option<Dial>) -> Connection {
        let (reader, writer) = Default::default();
        Connection { peer, socket, dial, reader, writer, is_retiring: false }
    }
}

/// The TCP transport.
pub struct TcpBtl {
    runtime: Rc<Runtime>,
    limits: Limits,
    connect_timeout: Duration,
    vigil: Vigil,
    network: Network,
    secret: Secret,
    contacts: BTreeMap<Peer, Contact>,
    paths: Vec<Path>,
    connections: Slab<Connection>,
    /// The connections whose writers hold bytes.
    unflushed: BTreeSet<usize>,
    /// The connections on which either side may be in a burst.
    bursting: Vec<usize>,
    strangers: VecDeque<Stranger>,
    poller: Poller,
    /// The clock tick in which we last looked for callers.
    answered_at: Option<i64>,
    /// Calls of `progress` since then.
    looks: u32,
}

impl TcpBtl {
    /// Starts listening.
    pub fn open(runtime: &Rc<Runtime>) -> Result<TcpBtl> {
        let seconds = |param| runtime.params.size(param).map(|it| Duration::from_secs(it as u64));
        Ok(TcpBtl {
            runtime: runtime.clone(),
            limits: params::limits(&runtime.params)?,
            connect_timeout: seconds(&params::CONNECT_TIMEOUT)?,
            vigil: Vigil::new(seconds(&params::PEER_TIMEOUT)?),
            network: Network::listen(runtime)?,
            secret: os::random(),
            contacts: BTreeMap::new(),
            paths: Vec::new(),
            connections: Slab::new(),
            unflushed: BTreeSet::new(),
            bursting: Vec::new(),
            strangers: VecDeque::new(),
            poller: Poller::new().map_err(Error::system("make an epoll set"))?,
            answered_at: None,
            looks: 0,
        })
    }

    fn path(&self, peer: Peer) -> Path {
        self.paths.get(peer.index()).copied().unwrap_or(Path::Unused)
    }

    fn set_path(&mut self, peer: Peer, path: Path) {
        self.paths.resize(self.paths.len().max(peer.index() + 1), Path::Unused);
        self.paths[peer.index()] = path;
    }

    /// Did any bytes come?
    fn receive(&mut self, key: usize, inbox: &mut dyn Inbox) -> Result<bool> {
        let Some(Connection { peer, socket, reader, dial: None, .. }) =
            self.connections.get_mut(key)
        else {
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
            Err(cause) if is_passing(&cause) => Ok(false),
            Err(cause) => self.connection_ended(key, &cause).map(|()| true),
        }
    }

    #[inline]
    fn settle_bursts(&mut self) {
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
            if !self.finish_dialling(key)? {
                continue;
            }
            let Connection { peer, socket, writer, is_retiring, .. } = &mut self.connections[key];
            let bytes = writer.flush(socket);
            if bytes > 0 {
                self.runtime.events.emit(|| system_call("send", *peer, bytes));
                moved = true;
            }
            match writer.is_empty() {
                true if *is_retiring => drop(self.close(key)),
                true => _ = self.unflushed.remove(&key),
                false => {}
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
        [&self.secret, self.network.describe().as_bytes()].concat()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        let modex = &self.runtime.modex;
        let contact = address.split_first_chunk().and_then(|(&secret, description)| {
            let description = str::from_utf8(description).ok()?;
            Some(Contact {
                secret,
                addresses: self.network.addresses_of(description, modex.is_local(peer))?,
            })
        });
        let Some(contact) = contact.filter(|_| peer != modex.me()) else { return false };
        self.contacts.insert(peer, contact);
        true
    }

    // ANCHOR: send
    fn send(&mut self, to: Peer, fragment: Fragment) -> Result<Sent> {
        let key = match self.path(to) {
            Path::Open(key) if self.unflushed.contains(&key) => return Ok(Sent::Full),
            Path::Open(key) => key,
            Path::Unused => self.dial(to)?,
            Path::Closed => return Ok(Sent::Done),
        };
        let Connection { socket, writer, dial, .. } = &mut self.connections[key];
        if dial.is_some() {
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
        // A job that spins on `sm` need not even read the clock at every look.
        self.looks = self.looks.wrapping_add(1);
        let is_spinning = self.connections.is_empty() && self.looks > LOOKS_OF_A_SPIN;
        if is_spinning && !self.looks.is_multiple_of(16) {
            return Ok(false);
        }
        self.settle_bursts();
        let mut moved = !self.unflushed.is_empty() && self.flush()?;
        // Callers are rare, and a job that runs on `sm` must not pay a system call for every look.
        let tick = Some(os::coarse_tick());
        if self.answered_at != tick {
            (self.answered_at, self.looks) = (tick, 0);
            moved |= self.answer_callers()?;
            self.check_for_silence()?;
        }
        if self.connections.len() > 1 {
            for key in self.poller.readable() {
                moved |= self.receive(key, inbox)?;
            }
        } else if let Some((only, _)) = self.connections.iter().next() {
            moved |= self.receive(only, inbox)?;
        }
        Ok(moved)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        self.settle_bursts();
        self.vigil.arm(sleep);
        sleep.until_readable(self.poller.as_raw_fd());
        sleep.until_readable(self.network.listener.as_raw_fd());
        self.strangers
            .iter()
            .for_each(|stranger| sleep.until_readable(stranger.socket.as_raw_fd()));
        for connection in self.unflushed.iter().map(|&key| &self.connections[key]) {
            sleep.until_writable(connection.socket.as_raw_fd());
            connection.dial.as_ref().inspect(|dial| sleep.at_most(dial.time_left()));
        }
        Ok(())
    }

    fn disarm(&mut self) {
        (self.answered_at, self.looks) = (None, 0);
    }

    fn is_flushed(&self, peer: Peer) -> bool {
        self.unflushed.iter().all(|&key| self.connections[key].peer != peer)
    }
}
