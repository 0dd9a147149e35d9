//! How connections begin and end.
//!
//! Whoever first has something to send dials, and sends it without waiting for an answer. If both
//! sides do that at once, there are two connections, and no fragment is lost on either. The process
//! with the higher name then moves over to the other's connection and closes its own.

use std::io::{self, Read};
use std::os::fd::AsRawFd;

use socket2::Socket;
use zerocopy::{FromBytes, IntoBytes};

use super::dial::{self, Dial};
use super::wire::{Hello, Prefix};
use super::writer::is_passing;
use super::{Connection, Path, TcpBtl};
use crate::{Error, Peer, Result};

/// Callers that have not shown the secret yet. Past this many, the oldest is dropped.
const MOST_STRANGERS: usize = 128;

/// An accepted socket, and as much of its [`Hello`] as has come.
pub(super) struct Stranger {
    pub socket: Socket,
    hello: Vec<u8>,
}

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

    fn watch(&mut self, key: usize) -> Result<()> {
        let socket = &self.connections[key].socket;
        self.vigil.include(socket).map_err(Error::system("have a connection probed"))?;
        self.poller.add(socket.as_raw_fd(), key).map_err(Error::system("watch a socket"))
    }

    /// Accepts callers, and takes on those that show the secret. Was there such a one?
    #[cold]
    pub(super) fn answer_callers(&mut self) -> Result<bool> {
        let known = self.connections.len();
        for stranger in std::mem::take(&mut self.strangers) {
            self.hear_out(stranger)?;
        }
        for _ in 0..MOST_STRANGERS {
            match self.network.accept() {
                Ok(socket) if dial::prepare(&socket).is_ok() => {
                    self.hear_out(Stranger { socket, hello: Vec::new() })?;
                }
                Err(cause)
                    if cause.raw_os_error() == Some(libc::EMFILE)
                        && self.strangers.pop_front().is_none() =>
                {
                    return Err(Error::system("accept a connection")(cause));
                }
                Err(cause) if is_passing(&cause) => break,
                _ => {}
            }
        }
        Ok(self.connections.len() > known)
    }

    fn hear_out(&mut self, mut stranger: Stranger) -> Result<()> {
        let missing = size_of::<Hello>() - stranger.hello.len();
        let outcome = (&stranger.socket).take(missing as u64).read_to_end(&mut stranger.hello);
        if outcome.is_err_and(|cause| is_passing(&cause)) {
            if self.strangers.len() == MOST_STRANGERS {
                self.strangers.pop_front();
            }
            self.strangers.push_back(stranger);
            return Ok(());
        }
        match Hello::read_from_bytes(&stranger.hello) {
            // As one number, so that the time taken says nothing about which bytes were right.
            Ok(hello) if u128::from_ne_bytes(hello.secret) == u128::from_ne_bytes(self.secret) => {
                self.adopt(hello, stranger.socket)
            }
            _ => Ok(()),
        }
    }

    fn adopt(&mut self, hello: Hello, socket: Socket) -> Result<()> {
        let modex = &self.runtime.modex;
        let (peer, we_yield) =
            (modex.peer_named(hello.caller), modex.name_of(modex.me()) > hello.caller);
        let key = self.connections.insert(Connection::new(peer, socket, None));
        match self.path(peer) {
            Path::Unused => self.set_path(peer, Path::Open(key)),
            Path::Open(ours) if we_yield => {
                self.connections[ours].writer.append(Prefix::GOODBYE.as_bytes());
                self.connections[ours].is_retiring = true;
                self.unflushed.insert(ours);
                self.set_path(peer, Path::Open(key));
            }
            Path::Open(_) | Path::Closed => {}
        }
        self.watch(key)
    }

    /// Reading has failed, which is fine after a goodbye.
    #[cold]
    pub(super) fn connection_ended(&mut self, key: usize, cause: &io::Error) -> Result<()> {
        let Connection { peer, reader, .. } = self.close(key);
        if !reader.heard_goodbye {
            let host = self.runtime.modex.host_name_of(peer);
            return Err(Error::Lost { peer, why: format!("{cause}, from host {host}") });
        }
        if self.path(peer) == Path::Open(key) {
            self.set_path(peer, Path::Closed);
        }
        Ok(())
    }

    pub(super) fn close(&mut self, key: usize) -> Connection {
        self.unflushed.remove(&key);
        let connection = self.connections.remove(key);
        // It fails only for a socket that was never watched.
        let _ = self.poller.remove(connection.socket.as_raw_fd());
        connection
    }
}

impl Drop for TcpBtl {
    fn drop(&mut self) {
        // A caller that is still in the listener's queue would take a bare reset for a crash.
        let _ = self.answer_callers();
        for (_, connection) in &mut self.connections {
            connection.writer.append(Prefix::GOODBYE.as_bytes());
            connection.writer.flush(&connection.socket);
        }
    }
}
