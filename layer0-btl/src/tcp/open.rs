//! Opening the BTL, and the addresses that ranks exchange.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use glass_os as os;
use glass_runtime::tuning;

use super::keepalive::Keepalive;
use super::network::Network;
use super::poller::Poller;
use super::wire::Secret;
use super::{INCOMING, TcpBtl, params};
use crate::{Error, Peer, Result, Runtime};

/// What a peer published.
pub(super) struct Contact {
    pub secret: Secret,
    pub addresses: Vec<SocketAddr>,
}

impl TcpBtl {
    /// Starts listening.
    pub fn open(runtime: &Rc<Runtime>) -> Result<TcpBtl> {
        let seconds = |param| runtime.params.size(param).map(|it| Duration::from_secs(it as u64));
        let network = Network::listen(runtime, runtime.modex.size())?;
        let poller = Poller::new().map_err(Error::system("make an epoll set"))?;
        for listener in &network.listeners {
            poller.add(listener, INCOMING).map_err(Error::system("watch a socket"))?;
        }
        let (contacts, paths, connections, unflushed, bursting, pending) = Default::default();
        Ok(TcpBtl {
            runtime: runtime.clone(),
            limits: params::limits(&runtime.params)?,
            connect_timeout: seconds(&params::CONNECT_TIMEOUT)?,
            gathers_bursts: runtime.params.flag(&tuning::TCP_GATHER_BURSTS)?,
            keepalive: Keepalive::new(seconds(&params::PEER_TIMEOUT)?),
            next_keepalive_check: None,
            network,
            secret: os::random(),
            contacts,
            paths,
            connections,
            unflushed,
            bursting,
            pending,
            poller,
            last_tick: None,
        })
    }

    /// The secret, then where we listen.
    pub(super) fn own_address(&self) -> Vec<u8> {
        [&self.secret, self.network.describe().as_bytes()].concat()
    }

    /// Keeps what `peer` published. `None` if it cannot be dialled.
    pub(super) fn add_contact(&mut self, peer: Peer, address: &[u8]) -> Option<()> {
        let modex = &self.runtime.modex;
        let (&secret, description) = address.split_first_chunk().filter(|_| peer != modex.me())?;
        let description = str::from_utf8(description).ok()?;
        let addresses = self.network.addresses_of(description, modex.is_local(peer))?;
        self.contacts.insert(peer, Contact { secret, addresses });
        Some(())
    }
}
