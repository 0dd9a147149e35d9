//! How a connection begins.
//!
//! Whoever first has something to send dials, and sends it without waiting for an answer. The other
//! end is in `answer.rs`.

use std::os::fd::AsRawFd;

use zerocopy::IntoBytes;

use super::dial::Dial;
use super::wire::Hello;
use super::{Connection, Path, TcpBtl};
use crate::{Error, Peer, Result};

impl TcpBtl {
    /// Starts a connection, with the [`Hello`] waiting to go.
    // ANCHOR: dial
    #[cold]
    pub(super) fn dial(&mut self, to: Peer) -> Result<usize> {
        let contact = &self.contacts[&to];
        let modex = &self.runtime.modex;
        let hello = Hello { secret: contact.secret, caller: modex.name_of(modex.me()) };
        let (dial, socket) = Dial::start(&contact.addresses, self.connect_timeout)
            .map_err(|tried| self.unreachable(to, &tried))?;
        let mut connection = Connection::new(to, socket, Some(dial));
        connection.writer.append(hello.as_bytes());
        let key = self.connections.insert(connection);
        self.set_path(to, Path::Open(key));
        self.finish_dialling(key)?;
        Ok(key)
    }
    // ANCHOR_END: dial

    /// Is the connection established?
    pub(super) fn finish_dialling(&mut self, key: usize) -> Result<bool> {
        let Connection { peer, socket, dial, .. } = &mut self.connections[key];
        let (peer, Some(unfinished)) = (*peer, &mut *dial) else { return Ok(true) };
        match unfinished.is_connected(socket) {
            Ok(false) => Ok(false),
            Ok(true) => {
                *dial = None;
                self.watch(key).map(|()| true)
            }
            Err(tried) => Err(self.unreachable(peer, &tried)),
        }
    }

    fn unreachable(&self, peer: Peer, tried: &str) -> Error {
        let modex = &self.runtime.modex;
        let (here, there) = (modex.host_name_of(modex.me()), modex.host_name_of(peer));
        let tried = if tried.is_empty() { "it has no address of its own" } else { tried };
        let why = format!(
            "no TCP connection from {here} to {there} ({tried}); check firewalls, or choose a \
             network with --mca btl_tcp_if_include"
        );
        // A port that refuses on this very host belonged to a process that has ended.
        if modex.is_local(peer) {
            Error::Lost { peer, why }
        } else {
            Error::Unreachable { peer, why }
        }
    }

    pub(super) fn watch(&mut self, key: usize) -> Result<()> {
        let socket = &self.connections[key].socket;
        self.vigil.include(socket).map_err(Error::system("have a connection probed"))?;
        self.poller.add(socket.as_raw_fd(), key).map_err(Error::system("watch a socket"))
    }
}
