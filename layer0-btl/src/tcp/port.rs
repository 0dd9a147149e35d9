//! Where a process of another job can call this one. The port's name holds its addresses and a
//! secret, and a caller's first message must be that secret.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use glass_os as os;
use socket2::Socket;

use super::accept::MAX_PENDING;
use super::dial::{self, Dial};
use super::message_socket::MessageSocket;
use super::network::{Network, allowed_interfaces};
use super::params::{ACCEPT_TIMEOUT, CONNECT_TIMEOUT};
use super::wire::{Secret, is_same_secret};
use crate::{Result, Runtime, Sleep};

const SCHEME: &str = "glass1";
/// More would not fit in `MPI_MAX_PORT_NAME`, once it is published.
const MAX_ADDRESSES: usize = 8;
/// A program built for MPICH leaves room for no more.
const MAX_NAME_LEN: usize = 255;

/// A listening socket. It is on the same networks as the `tcp` BTL, whether or not that is in use.
pub struct Port {
    network: Network,
    host: u64,
    secret: Secret,
    pending: RefCell<VecDeque<MessageSocket>>,
}

impl Port {
    /// Starts listening.
    pub fn open(runtime: &Runtime) -> Result<Port> {
        let (network, host) =
            (Network::listen(runtime, 1)?, runtime.modex.host_of(runtime.modex.me())?);
        Ok(Port { network, host, secret: os::random(), pending: RefCell::default() })
    }

    /// What a [`Connector`] needs. It has no spaces.
    pub fn name(&self) -> String {
        let description = self.network.describe();
        let addresses = Vec::from_iter(description.split(',').take(1 + MAX_ADDRESSES)).join(",");
        let mut name = format!("{SCHEME}/{}/{:x}/{addresses}", hex::encode(self.secret), self.host);
        while name.len() > MAX_NAME_LEN {
            name.truncate(name.rfind(',').expect("only addresses make it that long"));
        }
        name
    }

    /// How long a call may go unanswered, unless the program says.
    pub fn default_timeout(runtime: &Runtime) -> Result<Duration> {
        Ok(Duration::from_secs(runtime.params.size(&ACCEPT_TIMEOUT)? as u64))
    }

    /// A caller that has shown the secret, if there is one. The others wait in the kernel's queue.
    pub fn accept(&self) -> io::Result<Option<MessageSocket>> {
        let mut pending = self.pending.borrow_mut();
        match self.network.accept() {
            Ok(socket) if dial::prepare(&socket).is_ok() => {
                pending.push_back(MessageSocket::new(socket))
            }
            Err(cause) if cause.raw_os_error() == Some(libc::EMFILE) => return Err(cause),
            _ => {}
        }
        if pending.len() > MAX_PENDING {
            pending.pop_front();
        }
        for _ in 0..pending.len() {
            let Some(connection) = pending.pop_front() else { break };
            match connection.receive(size_of::<Secret>()) {
                Ok(None) => pending.push_back(connection),
                Ok(Some(shown)) if is_same_secret(&shown, self.secret) => {
                    return Ok(Some(connection));
                }
                Ok(Some(_)) | Err(_) => {}
            }
        }
        Ok(None)
    }

    /// Has `sleep` end when [`Port::accept`] may find a caller.
    pub fn arm(&self, sleep: &mut Sleep) {
        self.network.listeners.iter().for_each(|it| sleep.until_readable(it.as_raw_fd()));
        self.pending.borrow().iter().for_each(|connection| connection.arm(sleep));
    }
}

/// A connection to a [`Port`] that is being made.
pub struct Connector {
    secret: Secret,
    attempt: RefCell<(Dial, Socket)>,
}

impl Connector {
    /// Starts calling the port with this name.
    pub fn dial(runtime: &Runtime, name: &str) -> io::Result<Connector> {
        let malformed = || io::Error::other("it is not a name that MPI_Open_port gave");
        let [SCHEME, secret, host, description] = Vec::from_iter(name.split('/'))[..] else {
            return Err(malformed());
        };
        let secret = hex::FromHex::from_hex(secret).map_err(|_| malformed())?;
        let is_local =
            u64::from_str_radix(host, 16).ok() == runtime.modex.host_of(runtime.modex.me()).ok();
        let own = allowed_interfaces(&runtime.params).map_err(io::Error::other)?;
        let addresses = Network::routes(&own, description, is_local).ok_or_else(malformed)?;
        let timeout = runtime.params.size(&CONNECT_TIMEOUT).map_err(io::Error::other)?;
        let attempt = Dial::start(&addresses, Duration::from_secs(timeout as u64));
        Ok(Connector { secret, attempt: attempt.map_err(unreachable)?.into() })
    }

    /// The socket, with the secret waiting to go, once it is connected.
    pub fn socket(&self) -> io::Result<Option<MessageSocket>> {
        let (dial, socket) = &mut *self.attempt.borrow_mut();
        if !dial.is_connected(socket).map_err(unreachable)? {
            return Ok(None);
        }
        let connection = MessageSocket::new(os::above_stdio(|| socket.try_clone())?);
        connection.send(&self.secret);
        Ok(Some(connection))
    }

    /// Has `sleep` end when [`Connector::socket`] may get further.
    pub fn arm(&self, sleep: &mut Sleep) {
        let (dial, socket) = &*self.attempt.borrow();
        sleep.until_writable(socket.as_raw_fd());
        dial.limit(sleep);
    }
}

fn unreachable(tried: String) -> io::Error {
    io::Error::other(format!(
        "nobody listens there ({tried}); check that the port is still open, and between hosts \
         that both jobs have btl_tcp_other_hosts set"
    ))
}
