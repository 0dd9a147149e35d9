//! Taking on the connections that peers dial.
//!
//! If both sides dial at once, there are two connections, and no fragment is lost on either. The
//! process with the higher name then moves over to the other's connection and closes its own.

use std::io::Read;

use socket2::Socket;
use zerocopy::{FromBytes, IntoBytes};

use super::wire::{Hello, Prefix, is_same_secret};
use super::writer::is_passing;
use super::{Connection, Path, TcpBtl, dial};
use crate::{Error, Result};

/// Callers that have not shown the secret yet. Past this many, the oldest is dropped.
pub(super) const MOST_STRANGERS: usize = 128;

/// An accepted socket, and as much of its [`Hello`] as has come.
pub(super) struct Stranger {
    pub socket: Socket,
    hello: Vec<u8>,
}

impl TcpBtl {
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
            Ok(hello) if is_same_secret(&hello.secret, self.secret) => {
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
}
