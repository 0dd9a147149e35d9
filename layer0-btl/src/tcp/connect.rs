//! How a connection begins.
//!
//! Whoever first has something to send dials, and sends it without waiting for an answer, because the
//! peer may be computing. The other end is in `accept.rs`.
//!
//! Until the peer has accepted it, a connection can be lost through nobody's fault: the peer's kernel
//! had no room for it, or the peer closed it as one of too many pending ones. So the writer keeps all
//! that it has sent until [`ACCEPTED`] comes. If the connection ends first, none of it has been
//! delivered, and we dial again and send it again.

use std::io::Read;

use socket2::Socket;
use zerocopy::IntoBytes;

use super::dial::Dial;
use super::wire::{ACCEPTED, Hello};
use super::writer::{Writer, is_transient};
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
        let mut connection = Connection { dial: Some(dial), ..self.new_connection(to, socket) };
        connection.writer.keep_sent_bytes();
        connection.writer.append(hello.as_bytes());
        let key = self.connections.insert(connection);
        self.set_path(to, Path::Open(key));
        Ok(key)
    }
    // ANCHOR_END: dial

    pub(super) fn new_connection(&self, peer: Peer, socket: Socket) -> Connection {
        let (reader, mut writer): (_, Writer) = Default::default();
        writer.burst.is_enabled = self.gathers_bursts;
        Connection { peer, socket, dial: None, reader, writer }
    }

    pub(super) fn set_path(&mut self, peer: Peer, path: Path) {
        self.paths.resize(self.paths.len().max(peer.index() + 1), Path::Unused);
        self.paths[peer.index()] = path;
    }

    /// Takes a connection as far as it can go without waiting. May its socket be written to?
    #[cold]
    pub(super) fn continue_dialling(&mut self, key: usize) -> Result<bool> {
        let Connection { socket, dial, .. } = &mut self.connections[key];
        if let Some(dial) = dial.as_mut().filter(|dial| !dial.is_established()) {
            match dial.is_connected(socket) {
                Ok(false) => return Ok(false),
                Ok(true) => self.watch(key)?,
                Err(tried) => return Err(self.dial_failed(key, &tried)),
            }
        }
        self.read_acceptance(key)
    }

    /// Looks for the peer's first byte. Is the connection still there?
    fn read_acceptance(&mut self, key: usize) -> Result<bool> {
        let Connection { socket, dial, writer, .. } = &mut self.connections[key];
        let (Some(attempt), mut reply) = (dial.as_mut(), [0]) else { return Ok(true) };
        match socket.read(&mut reply) {
            Err(cause) if is_transient(&cause) => Ok(true),
            Ok(1) if reply == [ACCEPTED] => {
                writer.forget_sent_bytes();
                *dial = None;
                Ok(true)
            }
            _ => {
                self.poller.remove(socket);
                self.unflushed.insert(key);
                let has_sent_hello = writer.rewind() > 0;
                let outcome = attempt.redial(socket, has_sent_hello);
                outcome.map(|()| false).map_err(|tried| self.dial_failed(key, &tried))
            }
        }
    }

    fn dial_failed(&self, key: usize, tried: &str) -> Error {
        let Connection { peer, dial, .. } = &self.connections[key];
        match self.unreachable(*peer, tried) {
            // The network did lead there, so the process has ended.
            Error::Unreachable { peer, why } if dial.as_ref().is_some_and(Dial::was_answered) => {
                Error::Lost { peer, why }
            }
            error => error,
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
        self.start_keepalive(key).map_err(Error::system("have a connection probed"))?;
        self.poller.add(&self.connections[key].socket, key).map_err(Error::system("watch a socket"))
    }
}
