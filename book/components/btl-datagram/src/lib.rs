//! A BTL in Rust: one fragment, one Unix datagram, between the ranks of one host.

use std::collections::HashMap;
use std::io::{self, ErrorKind::WouldBlock};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::rc::Rc;

use glass_btl::mca::{Kind, Param};
use glass_btl::{Btl, Error, Fragment, Inbox, Limits, Peer, Result, Runtime, Sent, Sleep};

// ANCHOR: export
glass_btl::export_btl!("datagram", &[EAGER_LIMIT], Datagram::open);

const EAGER_LIMIT: Param = Param {
    name: "btl_datagram_eager_limit",
    default: "16k",
    kind: Kind::Int(0, MAX_PAYLOAD as i64),
    level: 4,
    help: "The largest message that is sent before its receive is posted.",
};
// ANCHOR_END: export

const MAX_PAYLOAD: usize = 64 << 10;

/// Any user can send to a socket, so a datagram starts with the secret from its receiver's address.
/// Then come the sender, the tag, the header's length, the header and the payload.
type Secret = [u8; 8];

struct Datagram {
    runtime: Rc<Runtime>,
    eager_limit: usize,
    secret: Secret,
    name: String,
    socket: UnixDatagram,
    routes: HashMap<Peer, Route>,
    incoming: Vec<u8>,
}

struct Route {
    secret: Secret,
    name: SocketAddr,
    /// Connected, because only then can we sleep until the receiver has room.
    socket: Option<UnixDatagram>,
    is_refusing: bool,
}

impl Datagram {
    fn open(runtime: &Rc<Runtime>) -> Result<Datagram> {
        let random = || getrandom::u64().map_err(|why| Error::System(why.to_string()));
        // An abstract name is not a file, and so is never left behind.
        let name = format!("glass-datagram-{:x}", random()?);
        let bind = || {
            let socket = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
            socket.set_nonblocking(true).map(|()| socket)
        };
        Ok(Datagram {
            runtime: runtime.clone(),
            eager_limit: runtime.params.size(&EAGER_LIMIT)?,
            secret: random()?.to_le_bytes(),
            socket: bind().map_err(Error::system("open a Unix socket"))?,
            name,
            routes: HashMap::new(),
            incoming: vec![0; 2 * MAX_PAYLOAD],
        })
    }
}

impl Route {
    fn send(&mut self, datagram: &[u8]) -> io::Result<usize> {
        if let Some(socket) = &self.socket {
            return socket.send(datagram);
        }
        let socket = UnixDatagram::unbound()?;
        socket.set_nonblocking(true)?;
        socket.connect_addr(&self.name)?;
        self.socket.insert(socket).send(datagram)
    }
}

/// The sender, tag, header and payload of a datagram that knows the secret.
fn parse<'a>(datagram: &'a [u8], secret: &Secret) -> Option<(Peer, u8, &'a [u8], &'a [u8])> {
    let (from, rest) = datagram.strip_prefix(secret)?.split_first_chunk()?;
    let (&[tag, header_len], rest) = rest.split_first_chunk()?;
    let (header, payload) = rest.split_at_checked(header_len.into())?;
    Some((Peer(u32::from_le_bytes(*from)), tag, header, payload))
}

impl Btl for Datagram {
    fn limits(&self) -> Limits {
        let mut limits = Limits::named("datagram");
        // Above tcp, below sm.
        limits.exclusivity = 200;
        limits.eager_limit = self.eager_limit;
        limits.max_send_size = MAX_PAYLOAD;
        limits.latency = 5;
        limits.bandwidth = 10_000;
        limits
    }

    fn address(&self) -> Vec<u8> {
        [&self.secret, self.name.as_bytes()].concat()
    }

    fn reach(&mut self, peer: Peer, address: &[u8]) -> bool {
        let Some((&secret, name)) = address.split_first_chunk() else { return false };
        let Ok(name) = SocketAddr::from_abstract_name(name) else { return false };
        self.routes.insert(peer, Route { secret, name, socket: None, is_refusing: false });
        self.runtime.modex.is_local(peer)
    }

    // ANCHOR: send
    fn send(&mut self, to: Peer, Fragment { tag, header, payload }: Fragment) -> Result<Sent> {
        let route = self.routes.get_mut(&to).expect("`reach` comes before `send`");
        let (me, counts) = (self.runtime.modex.me().0.to_le_bytes(), [tag, header.len() as u8]);
        let datagram = [&route.secret[..], &me, &counts, header, &payload.to_vec()].concat();
        let sent = match route.send(&datagram) {
            Ok(_) => Sent::Done,
            Err(error) if error.kind() == WouldBlock => Sent::Full,
            Err(error) => return Err(Error::Lost { peer: to, why: error.to_string() }),
        };
        route.is_refusing = sent == Sent::Full;
        Ok(sent)
    }
    // ANCHOR_END: send

    fn progress(&mut self, inbox: &mut dyn Inbox) -> Result<bool> {
        let len = match self.socket.recv(&mut self.incoming) {
            Err(error) if error.kind() == WouldBlock => return Ok(false),
            outcome => outcome.map_err(Error::system("read a Unix socket"))?,
        };
        if let Some((from, tag, header, payload)) = parse(&self.incoming[..len], &self.secret) {
            inbox.deliver(from, tag, header, payload);
        }
        Ok(true)
    }

    fn arm(&mut self, sleep: &mut Sleep) -> Result<()> {
        sleep.until_readable(self.socket.as_raw_fd());
        for route in self.routes.values().filter(|route| route.is_refusing) {
            route.socket.iter().for_each(|socket| sleep.until_writable(socket.as_raw_fd()));
        }
        Ok(())
    }
}

// ANCHOR: test
#[test]
fn it_keeps_the_contract() {
    let open = |rank: &Rc<Runtime>| Ok(Box::new(Datagram::open(rank)?) as Box<dyn Btl>);
    let outcome = glass_btl::conformance::check(&|ranks| ranks.iter().map(open).collect());
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
// ANCHOR_END: test
