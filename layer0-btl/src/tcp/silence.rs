//! Noticing that the network to another host has gone silent.
//!
//! Left alone, the kernel retransmits for a quarter of an hour, and never doubts a connection that
//! only listens. So it is told to probe idle connections, and we look at when each last had an
//! answer. The peer's kernel answers even while its rank computes or sits in a debugger.
//! `TCP_USER_TIMEOUT` would not do: it also ends a connection whose receiver is merely busy.

use std::io;
use std::time::{Duration, Instant};

use glass_os as os;
use socket2::{Socket, TcpKeepalive};

use super::TcpBtl;
use super::params::PEER_TIMEOUT;
use crate::{Error, Result, Sleep};

/// Linux's most, so that the verdict is ours.
const MOST_PROBES: u32 = 127;

pub(super) struct Vigil {
    /// Zero waits for ever.
    limit: Duration,
    /// `None` until a connection leaves this host.
    next_look: Option<Instant>,
}

impl Vigil {
    pub fn new(limit: Duration) -> Vigil {
        Vigil { limit, next_look: None }
    }

    /// The time between probes, and between looks.
    fn period(&self) -> Duration {
        (self.limit / 10).max(Duration::from_secs(1))
    }

    /// Takes on a connected socket.
    pub fn include(&mut self, socket: &Socket) -> io::Result<()> {
        let peer = socket.peer_addr().ok().and_then(|address| address.as_socket());
        if self.limit.is_zero() || peer.is_none_or(|it| it.ip().to_canonical().is_loopback()) {
            return Ok(());
        }
        let period = self.period();
        self.next_look.get_or_insert(Instant::now() + period);
        let probes = TcpKeepalive::new().with_time(period).with_interval(period);
        socket.set_tcp_keepalive(&probes.with_retries(MOST_PROBES))
    }

    pub fn arm(&self, sleep: &mut Sleep) {
        if let Some(time) = self.next_look {
            sleep.look_again_after(time.saturating_duration_since(Instant::now()));
        }
    }
}

impl TcpBtl {
    /// Fails if a peer's host has left our packets unanswered for too long.
    #[cold]
    pub(super) fn check_for_silence(&mut self) -> Result<()> {
        if self.vigil.next_look.is_none_or(|time| Instant::now() < time) {
            return Ok(());
        }
        self.vigil.next_look = Some(Instant::now() + self.vigil.period());
        let mut established = self.connections.iter().filter(|(_, it)| it.dial.is_none());
        let is_silent = |socket| os::unanswered_for(socket) >= self.vigil.limit;
        let Some((_, silent)) = established.find(|(_, it)| is_silent(&it.socket)) else {
            return Ok(());
        };
        let (modex, peer) = (&self.runtime.modex, silent.peer);
        let why = format!(
            "the network from {} to {} has been silent for {} seconds (the parameter {} sets the \
             limit)",
            modex.host_name_of(modex.me()),
            modex.host_name_of(peer),
            self.vigil.limit.as_secs(),
            PEER_TIMEOUT.name
        );
        Err(Error::Unreachable { peer, why })
    }
}
