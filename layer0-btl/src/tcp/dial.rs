//! Connecting without blocking, to each of a peer's addresses in turn.

use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};

use super::network::retry_with_more_descriptors;
use crate::Sleep;

/// An address that hangs up on our greeting this often is not the peer's.
const MAX_REJECTIONS: u32 = 8;

/// The attempts to make one connection.
pub(super) struct Dial {
    /// The one being tried comes last.
    addresses: Vec<SocketAddr>,
    failures: Vec<String>,
    timeout: Duration,
    /// When this attempt is given up. `None` once its socket is connected.
    deadline: Option<Instant>,
    rejections: u32,
    was_answered: bool,
}

impl Dial {
    /// Starts on the first address that is not refused at once. The error lists those tried.
    pub fn start(addresses: &[SocketAddr], timeout: Duration) -> Result<(Dial, Socket), String> {
        let addresses = addresses.iter().rev().copied().collect();
        let (failures, deadline, rejections, was_answered) = Default::default();
        let mut dial = Dial { addresses, failures, timeout, deadline, rejections, was_answered };
        let socket = dial.next_socket()?;
        Ok((dial, socket))
    }

    /// Is `socket` connected? If it has failed, it is replaced by one for the next attempt.
    pub fn is_connected(&mut self, socket: &mut Socket) -> Result<bool, String> {
        if socket.peer_addr().is_ok() {
            (self.deadline, self.was_answered) = (None, true);
            return Ok(true);
        }
        let cause = match socket.take_error() {
            Ok(None) if self.deadline.is_some_and(|time| Instant::now() < time) => {
                return Ok(false);
            }
            Ok(None) => io::ErrorKind::TimedOut.into(),
            Ok(Some(cause)) | Err(cause) => cause,
        };
        // Loopback loses no packet, so the listener's queue is full until its rank is back in MPI.
        let is_loopback = self.addresses.last().is_some_and(|it| it.ip().is_loopback());
        if !(is_loopback && cause.kind() == io::ErrorKind::TimedOut) {
            self.give_up_address(cause);
        }
        *socket = self.next_socket()?;
        Ok(false)
    }

    /// Has [`Dial::is_connected`] said yes to this attempt?
    pub fn is_established(&self) -> bool {
        self.deadline.is_none()
    }

    /// Has it said yes to any?
    pub fn was_answered(&self) -> bool {
        self.was_answered
    }

    /// Replaces a socket that the other side has closed without accepting it.
    pub fn redial(&mut self, socket: &mut Socket, has_sent_hello: bool) -> Result<(), String> {
        self.rejections += u32::from(has_sent_hello);
        if self.rejections == MAX_REJECTIONS {
            self.rejections = 0;
            self.give_up_address(io::Error::other("another program listens there"));
        }
        *socket = self.next_socket()?;
        Ok(())
    }

    /// Has `sleep` end when this attempt runs out of time.
    pub fn limit(&self, sleep: &mut Sleep) {
        self.deadline.inspect(|time| sleep.at_most(time.saturating_duration_since(Instant::now())));
    }

    fn next_socket(&mut self) -> Result<Socket, String> {
        while let Some(&address) = self.addresses.last() {
            self.deadline = Some(Instant::now() + self.timeout);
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
    let socket = retry_with_more_descriptors(|| {
        Socket::new(Domain::for_address(address), Type::STREAM, None)
    })?;
    prepare(&socket)?;
    choose_congestion_control(&socket, address);
    match socket.connect(&address.into()) {
        Err(cause) if cause.raw_os_error() != Some(libc::EINPROGRESS) => Err(cause),
        _ => Ok(socket),
    }
}

/// Loopback has no congestion, so it gets the controller that takes least time. Linux lets every
/// user choose that one, and a socket works without it.
pub(super) fn choose_congestion_control(socket: &Socket, address: SocketAddr) {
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
