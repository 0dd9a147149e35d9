//! Connecting without blocking, to each of a peer's addresses in turn.

use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};

/// A connection that is not established yet.
pub(super) struct Dial {
    /// The one being tried comes last.
    addresses: Vec<SocketAddr>,
    failures: Vec<String>,
    patience: Duration,
    deadline: Instant,
}

impl Dial {
    /// Starts on the first address that is not refused at once. The error lists those tried.
    pub fn start(addresses: &[SocketAddr], patience: Duration) -> Result<(Dial, Socket), String> {
        let addresses = addresses.iter().rev().copied().collect();
        let mut dial = Dial { addresses, failures: Vec::new(), patience, deadline: Instant::now() };
        let socket = dial.next_socket()?;
        Ok((dial, socket))
    }

    /// Is `socket` connected? If it has failed, it is replaced by one for the next address.
    pub fn is_connected(&mut self, socket: &mut Socket) -> Result<bool, String> {
        if socket.peer_addr().is_ok() {
            return Ok(true);
        }
        match socket.take_error() {
            Ok(None) if !self.time_left().is_zero() => return Ok(false),
            Ok(None) => self.give_up_address(io::ErrorKind::TimedOut.into()),
            Ok(Some(cause)) | Err(cause) => self.give_up_address(cause),
        }
        *socket = self.next_socket()?;
        Ok(false)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn next_socket(&mut self) -> Result<Socket, String> {
        while let Some(&address) = self.addresses.last() {
            self.deadline = Instant::now() + self.patience;
            match begin_connecting(address) {
                Ok(socket) => return Ok(socket),
                Err(cause) => self.give_up_address(cause),
            }
        }
        Err(self.failures.join("; "))
    }

    fn give_up_address(&mut self, cause: io::Error) {
        let fix =
            if cause.raw_os_error() == Some(libc::EMFILE) { " (raise `ulimit -n`)" } else { "" };
        self.failures
            .extend(self.addresses.pop().map(|address| format!("{address}: {cause}{fix}")));
    }
}

fn begin_connecting(address: SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    prepare(&socket)?;
    suit_to(&socket, address);
    match socket.connect(&address.into()) {
        Err(cause) if cause.raw_os_error() != Some(libc::EINPROGRESS) => Err(cause),
        _ => Ok(socket),
    }
}

/// Loopback has no congestion, so it gets the controller that takes least time. Linux lets every
/// user choose that one, and a socket works without it.
pub(super) fn suit_to(socket: &Socket, address: SocketAddr) {
    if address.ip().is_loopback() {
        let _ = socket.set_tcp_congestion(b"reno");
    }
}

/// For dialled and accepted sockets alike.
pub(super) fn prepare(socket: &Socket) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    // Otherwise the kernel holds a short message back in the hope of a second.
    socket.set_tcp_nodelay(true)
}
