//! Noticing that the network to another host has gone silent.
//!
//! Left alone, the kernel retransmits for a quarter of an hour, and never doubts a connection that
//! only listens. So it is told to probe idle connections, and we look at when each last had an
//! answer. The peer's kernel answers even while its rank computes or sits in a debugger.
//! `TCP_USER_TIMEOUT` would not do: it also ends a connection whose receiver is merely busy.

use std::io;
use std::time::{Duration, Instant};

use glass_os as os;
use socket2::TcpKeepalive;

use super::TcpBtl;
use super::dial::Dial;
use super::params::PEER_TIMEOUT;
use crate::{Error, Result};

/// Linux's most, so that we give up before the kernel does.
const MAX_PROBES: u32 = 127;

pub(super) struct Keepalive {
    /// Zero waits for ever.
    limit: Duration,
    /// The time between probes, and between checks.
    period: Duration,
}

impl Keepalive {
    pub fn new(limit: Duration) -> Keepalive {
        Keepalive { limit, period: (limit / 10).max(Duration::from_secs(1)) }
    }
}

impl TcpBtl {
    /// Has the kernel probe a connected socket, if it leads to another host.
    pub(super) fn start_keepalive(&mut self, key: usize) -> io::Result<()> {
        let (Keepalive { limit, period }, socket) =
            (&self.keepalive, &self.connections[key].socket);
        let peer = socket.peer_addr().ok().and_then(|address| address.as_socket());
        if limit.is_zero() || peer.is_none_or(|it| it.ip().to_canonical().is_loopback()) {
            return Ok(());
        }
        self.next_keepalive_check.get_or_insert(Instant::now() + *period);
        let probes = TcpKeepalive::new().with_time(*period).with_interval(*period);
        socket.set_tcp_keepalive(&probes.with_retries(MAX_PROBES))
    }

    /// Fails if a peer's host has left our packets unanswered for too long.
    #[cold]
    pub(super) fn check_keepalives(&mut self) -> Result<()> {
        self.next_keepalive_check = Some(Instant::now() + self.keepalive.period);
        let connections = self.connections.iter();
        let mut established =
            connections.filter(|(_, it)| it.dial.as_ref().is_none_or(Dial::is_established));
        let is_silent = |socket| os::unanswered_for(socket) >= self.keepalive.limit;
        let Some((_, silent)) = established.find(|(_, it)| is_silent(&it.socket)) else {
            return Ok(());
        };
        let (modex, peer) = (&self.runtime.modex, silent.peer);
        let why = format!(
            "the network from {} to {} has been silent for {} seconds (the parameter {} sets the \
             limit)",
            modex.host_name_of(modex.me()),
            modex.host_name_of(peer),
            self.keepalive.limit.as_secs(),
            PEER_TIMEOUT.name
        );
        Err(Error::Unreachable { peer, why })
    }
}
