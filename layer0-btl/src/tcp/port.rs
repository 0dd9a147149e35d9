//! Where a process of another job can call this one. The port's name holds its addresses and a
//! secret, and a caller's first message must be that secret.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use glass_os as os;
use socket2::Socket;

use super::answer::MOST_STRANGERS;
use super::dial::{self, Dial};
use super::line::Line;
use super::network::{Network, allowed_interfaces};
use super::params::{ACCEPT_TIMEOUT, CONNECT_TIMEOUT};
use super::wire::{Secret, is_same_secret};
use crate::{Result, Runtime, Sleep};

const SCHEME: &str = "glass1";
/// More would not fit in `MPI_MAX_PORT_NAME`, once it is published.
const MOST_ADDRESSES: usize = 8;

/// A listening socket. It is on the same networks as the `tcp` BTL, whether or not that is in use.
pub struct Port {
    network: Network,
    host: u64,
    secret: Secret,
    strangers: RefCell<VecDeque<Line>>,
}

impl Port {
    /// Starts listening.
    pub fn open(runtime: &Runtime) -> Result<Port> {
        let (network, host) =
            (Network::listen(runtime)?, runtime.modex.host_of(runtime.modex.me())?);
        Ok(Port { network, host, secret: os::random(), strangers: RefCell::default() })
    }

    /// What a [`Caller`] needs. It has no spaces.
    pub fn name(&self) -> String {
        let description = self.network.describe();
        let addresses = Vec::from_iter(description.split(',').take(1 + MOST_ADDRESSES)).join(",");
        format!("{SCHEME}/{}/{:x}/{addresses}", hex::encode(self.secret), self.host)
    }

    /// How long a call may go unanswered, unless the program says.
    pub fn patience(runtime: &Runtime) -> Result<Duration> {
        Ok(Duration::from_secs(runtime.params.size(&ACCEPT_TIMEOUT)? as u64))
    }

    /// A caller that has shown the secret, if there is one. The others wait in the kernel's queue.
    pub fn answer(&self) -> io::Result<Option<Line>> {
        let mut strangers = self.strangers.borrow_mut();
        match self.network.accept() {
            Ok(socket) if dial::prepare(&socket).is_ok() => strangers.push_back(Line::new(socket)),
            Err(cause) if cause.raw_os_error() == Some(libc::EMFILE) => return Err(cause),
            _ => {}
        }
        if strangers.len() > MOST_STRANGERS {
            strangers.pop_front();
        }
        for _ in 0..strangers.len() {
            let Some(line) = strangers.pop_front() else { break };
            match line.receive(size_of::<Secret>()) {
                Ok(None) => strangers.push_back(line),
                Ok(Some(shown)) if is_same_secret(&shown, self.secret) => return Ok(Some(line)),
                Ok(Some(_)) | Err(_) => {}
            }
        }
        Ok(None)
    }

    /// Has `sleep` end when [`Port::answer`] may find a caller.
    pub fn arm(&self, sleep: &mut Sleep) {
        sleep.until_readable(self.network.listener.as_raw_fd());
        self.strangers.borrow().iter().for_each(|line| line.arm(sleep));
    }
}

/// A connection to a [`Port`] that is being made.
pub struct Caller {
    secret: Secret,
    attempt: RefCell<(Dial, Socket)>,
}

impl Caller {
    /// Starts calling the port with this name.
    pub fn dial(runtime: &Runtime, name: &str) -> io::Result<Caller> {
        let malformed = || io::Error::other("it is not a name that MPI_Open_port gave");
        let [SCHEME, secret, host, description] = Vec::from_iter(name.split('/'))[..] else {
            return Err(malformed());
        };
        let secret = hex::FromHex::from_hex(secret).map_err(|_| malformed())?;
        let is_local =
            u64::from_str_radix(host, 16).ok() == runtime.modex.host_of(runtime.modex.me()).ok();
        let own = allowed_interfaces(&runtime.params).map_err(io::Error::other)?;
        let addresses = Network::routes(&own, description, is_local).ok_or_else(malformed)?;
        let patience = runtime.params.size(&CONNECT_TIMEOUT).map_err(io::Error::other)?;
        let attempt = Dial::start(&addresses, Duration::from_secs(patience as u64));
        Ok(Caller { secret, attempt: attempt.map_err(unreachable)?.into() })
    }

    /// The line, with the secret waiting to go, once it is connected.
    pub fn line(&self) -> io::Result<Option<Line>> {
        let (dial, socket) = &mut *self.attempt.borrow_mut();
        if !dial.is_connected(socket).map_err(unreachable)? {
            return Ok(None);
        }
        let line = Line::new(socket.try_clone()?);
        line.send(&self.secret);
        Ok(Some(line))
    }

    /// Has `sleep` end when [`Caller::line`] may get further.
    pub fn arm(&self, sleep: &mut Sleep) {
        let (dial, socket) = &*self.attempt.borrow();
        sleep.until_writable(socket.as_raw_fd());
        sleep.at_most(dial.time_left());
    }
}

fn unreachable(tried: String) -> io::Error {
    io::Error::other(format!(
        "nobody listens there ({tried}); check that the port is still open, and between hosts \
         that both jobs have btl_tcp_other_hosts set"
    ))
}
