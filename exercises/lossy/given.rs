//! The plumbing: UDP sockets on the loopback interface, and the weather that spoils them.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, UdpSocket};
use std::os::fd::{AsRawFd, RawFd};
use std::rc::Rc;
use std::time::Duration;

use glass_btl::{Error, Limits, Parcel, Peer, Result, Runtime};

/// How long to wait for an ack.
pub const TIMEOUT: Duration = Duration::from_millis(5);
/// How many fragments for one peer may wait for their acks.
pub const WINDOW: usize = 8;

pub const LIMITS: Limits = {
    let mut limits = Limits::named("lossy");
    limits.exclusivity = 50;
    limits.eager_limit = 8 << 10;
    limits.max_send_size = 8 << 10;
    limits.latency = 100;
    limits.bandwidth = 1000;
    limits
};

#[derive(Clone, Debug)]
pub enum Packet {
    Data { number: u64, parcel: Parcel },
    Ack { number: u64 },
}

/// What becomes of a packet.
#[derive(Clone, Copy, Debug)]
pub enum Fate {
    Arrives,
    IsLost,
    ComesTwice,
    /// It leaves after the next packet for the same peer.
    IsOvertaken,
}

pub type Weather = Box<dyn FnMut(&Packet) -> Fate>;

/// Loses `percent` of the packets, and repeats and delays half as many each.
pub fn storm(percent: u8, seed: u64) -> Weather {
    let mut random = fastrand::Rng::with_seed(seed);
    Box::new(move |_| match random.u8(..100) {
        roll if roll < percent => Fate::IsLost,
        roll if roll / 2 >= percent => Fate::Arrives,
        _ if random.bool() => Fate::ComesTwice,
        _ => Fate::IsOvertaken,
    })
}

/// Any user can send to a port, so a datagram starts with the secret from its receiver's address.
type Secret = [u8; 8];

pub struct Wire {
    runtime: Rc<Runtime>,
    weather: Weather,
    secret: Secret,
    port: u16,
    socket: UdpSocket,
    routes: HashMap<Peer, Route>,
    datagram: Vec<u8>,
}

struct Route {
    secret: Secret,
    port: u16,
    /// Connected, because only then does the kernel tell of a refusal.
    socket: Option<UdpSocket>,
    held: Option<Vec<u8>>,
    is_gone: bool,
}

fn bind() -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true).map(|()| socket)
}

impl Wire {
    pub fn open(runtime: &Rc<Runtime>, weather: Weather) -> Result<Wire> {
        let opened = bind().and_then(|socket| Ok((socket.local_addr()?.port(), socket)));
        let (port, socket) = opened.map_err(Error::system("open a UDP socket"))?;
        // The keys of a `RandomState` come from the kernel.
        let (secret, routes) = (RandomState::new().hash_one(port).to_le_bytes(), HashMap::new());
        let datagram = vec![0; 2 * LIMITS.max_payload()];
        Ok(Wire { runtime: runtime.clone(), weather, secret, port, socket, routes, datagram })
    }

    pub fn me(&self) -> Peer {
        self.runtime.modex.me()
    }

    pub fn address(&self) -> Vec<u8> {
        [&self.secret[..], &self.port.to_le_bytes()].concat()
    }

    pub fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        let Some((&secret, &[low, high])) = address.split_first_chunk() else { return false };
        let port = u16::from_le_bytes([low, high]);
        self.routes.entry(peer).or_insert_with(|| Route::new(secret, port));
        self.runtime.modex.is_local(peer)
    }

    /// Sends a packet, weather permitting, to a peer that was reached or has been heard from.
    pub fn send(&mut self, to: Peer, packet: &Packet) -> Result<()> {
        let (me, address) = (self.me().0.to_le_bytes(), self.address());
        let route = self.routes.get_mut(&to).expect("the peer was reached, or has been heard from");
        let mut datagram = [&route.secret[..], &me, &address].concat();
        let (Packet::Data { number, .. } | Packet::Ack { number }) = packet;
        datagram.extend(number.to_le_bytes());
        if let Packet::Data { parcel: Parcel { tag, header, payload, .. }, .. } = packet {
            datagram.extend([&[*tag, header.len() as u8], &header[..], payload].concat());
        }
        let leaving = match (self.weather)(packet) {
            Fate::Arrives => [Some(datagram), route.held.take()],
            Fate::IsLost => [None, None],
            Fate::ComesTwice => [Some(datagram.clone()), Some(datagram)],
            Fate::IsOvertaken => [route.held.replace(datagram), None],
        };
        let sent = leaving.iter().flatten().try_for_each(|datagram| route.send(datagram));
        sent.map_err(Error::system("send a datagram"))
    }

    /// The next packet that has come, and its sender.
    pub fn receive(&mut self) -> Result<Option<(Peer, Packet)>> {
        let len = match self.socket.recv(&mut self.datagram) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            outcome => outcome.map_err(Error::system("read a UDP socket"))?,
        };
        Ok(parse(&self.datagram[..len], &self.secret).map(|(from, route, packet)| {
            self.routes.entry(from).or_insert(route);
            (from, packet)
        }))
    }

    /// Has `peer` closed its socket? The kernel says so only in answer to datagrams sent to it.
    pub fn is_gone(&self, peer: Peer) -> bool {
        self.routes.get(&peer).is_some_and(|route| route.is_gone)
    }
}

impl AsRawFd for Wire {
    fn as_raw_fd(&self) -> RawFd {
        self.socket.as_raw_fd()
    }
}

impl Route {
    fn new(secret: Secret, port: u16) -> Route {
        Route { secret, port, socket: None, held: None, is_gone: false }
    }

    fn send(&mut self, datagram: &[u8]) -> io::Result<()> {
        let socket = match &mut self.socket {
            Some(socket) => socket,
            none => {
                let socket = none.insert(bind()?);
                socket.connect((Ipv4Addr::LOCALHOST, self.port))?;
                socket
            }
        };
        match socket.send(datagram) {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => self.is_gone = true,
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            // A full socket is one more way to lose a packet.
            _ => {}
        }
        Ok(())
    }
}

/// The sender, the way back to it, and the packet.
fn parse(datagram: &[u8], secret: &Secret) -> Option<(Peer, Route, Packet)> {
    let (&from, rest) = datagram.strip_prefix(secret)?.split_first_chunk()?;
    let (&their_secret, rest) = rest.split_first_chunk()?;
    let (&port, rest) = rest.split_first_chunk()?;
    let (&number, rest) = rest.split_first_chunk()?;
    let (from, number) = (Peer(u32::from_le_bytes(from)), u64::from_le_bytes(number));
    let packet = match rest.split_first_chunk() {
        None => Packet::Ack { number },
        Some((&[tag, header_len], rest)) => {
            let (header, payload) = rest.split_at_checked(header_len.into())?;
            let parcel = Parcel { from, tag, header: header.into(), payload: payload.into() };
            Packet::Data { number, parcel }
        }
    };
    Some((from, Route::new(their_secret, u16::from_le_bytes(port)), packet))
}
