//! Taking on the connections that peers dial.
//!
//! Anyone can connect to the port, so a connection is *pending* until it has shown the secret. Only a
//! few are kept, and the oldest is closed to make room. That may be a peer's, if the peer went off to
//! compute before it could write. It loses nothing, because it dials again (see `connect.rs`).
//!
//! If both sides dial at once, there are two connections, and no fragment is lost on either. The
//! process with the higher name then moves over to the other's connection and ends its own.

use std::io::Read;

use socket2::Socket;
use zerocopy::{FromBytes, IntoBytes};

use super::wire::{ACCEPTED, Hello, Prefix, is_same_secret};
use super::writer::is_transient;
use super::{Connection, INCOMING, Path, TcpBtl, dial};
use crate::{Error, Result};

/// How many descriptors callers without the secret can cost a rank.
pub(super) const MAX_PENDING: usize = 128;

/// An accepted socket, and as much of its [`Hello`] as has come.
pub(super) struct PendingConnection {
    socket: Socket,
    hello: Vec<u8>,
}

impl TcpBtl {
    /// Accepts connections, and takes on those that show the secret. Was there such a one?
    #[cold]
    pub(super) fn accept_connections(&mut self) -> Result<bool> {
        let known = self.connections.len();
        for pending in std::mem::take(&mut self.pending) {
            self.read_hello(pending)?;
        }
        for _ in 0..MAX_PENDING {
            match self.network.accept() {
                Ok(socket) if dial::prepare(&socket).is_ok() => {
                    self.poller.add(&socket, INCOMING).map_err(Error::system("watch a socket"))?;
                    self.read_hello(PendingConnection { socket, hello: Vec::new() })?;
                }
                Err(cause)
                    if cause.raw_os_error() == Some(libc::EMFILE)
                        && !self.close_oldest_pending() =>
                {
                    return Err(Error::system("accept a connection")(cause));
                }
                Err(cause) if is_transient(&cause) => break,
                _ => {}
            }
        }
        Ok(self.connections.len() > known)
    }

    /// Was there one?
    fn close_oldest_pending(&mut self) -> bool {
        self.pending.pop_front().map(|oldest| self.poller.remove(&oldest.socket)).is_some()
    }

    fn read_hello(&mut self, mut pending: PendingConnection) -> Result<()> {
        let missing = size_of::<Hello>() - pending.hello.len();
        let outcome = (&pending.socket).take(missing as u64).read_to_end(&mut pending.hello);
        if outcome.is_err_and(|cause| is_transient(&cause)) {
            if self.pending.len() == MAX_PENDING {
                self.close_oldest_pending();
            }
            self.pending.push_back(pending);
            return Ok(());
        }
        self.poller.remove(&pending.socket);
        match Hello::read_from_bytes(&pending.hello) {
            Ok(hello) if is_same_secret(&hello.secret, self.secret) => {
                self.adopt(hello, pending.socket)
            }
            _ => Ok(()),
        }
    }

    fn adopt(&mut self, hello: Hello, socket: Socket) -> Result<()> {
        let modex = &self.runtime.modex;
        let (peer, we_yield) =
            (modex.peer_named(hello.caller), modex.name_of(modex.me()) > hello.caller);
        let mut connection = self.new_connection(peer, socket);
        connection.writer.append(&[ACCEPTED]);
        connection.writer.flush(&connection.socket);
        let is_flushed = connection.writer.is_empty();
        let key = self.connections.insert(connection);
        self.unflushed.extend((!is_flushed).then_some(key));
        match self.path(peer) {
            Path::Unused => self.set_path(peer, Path::Open(key)),
            Path::Open(ours) if we_yield => {
                // The peer closes it on reading this.
                let Connection { writer, reader, .. } = &mut self.connections[ours];
                writer.append(Prefix::GOODBYE.as_bytes());
                reader.expects_end = true;
                self.unflushed.insert(ours);
                self.set_path(peer, Path::Open(key));
            }
            Path::Open(_) | Path::Closed => {}
        }
        self.watch(key)
    }
}
