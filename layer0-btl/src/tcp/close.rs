//! How a connection ends: with a goodbye, or else because its peer has died.

use std::io::{self, Read};

use zerocopy::IntoBytes;

use super::wire::Prefix;
use super::{Connection, Path, TcpBtl};
use crate::{Error, Result};

impl TcpBtl {
    /// Reading has failed, which is fine after a goodbye.
    #[cold]
    pub(super) fn connection_ended(&mut self, key: usize, cause: &io::Error) -> Result<()> {
        let Connection { peer, reader, .. } = self.close(key);
        if !reader.expects_end {
            let host = self.runtime.modex.host_name_of(peer);
            return Err(Error::Lost { peer, why: format!("{cause}, from host {host}") });
        }
        if self.path(peer) == Path::Open(key) {
            self.set_path(peer, Path::Closed);
        }
        Ok(())
    }

    fn close(&mut self, key: usize) -> Connection {
        self.unflushed.remove(&key);
        let connection = self.connections.remove(key);
        self.poller.remove(&connection.socket);
        connection
    }
}

impl Drop for TcpBtl {
    fn drop(&mut self) {
        // A caller that is still in the listener's queue would take a bare reset for a crash.
        while self.accept_connections() == Ok(true) {}
        for (_, connection) in &mut self.connections {
            if connection.dial.is_some() {
                // With the peer's acceptance unread, closing would discard what has not left yet.
                let _ = connection.socket.read(&mut [0]);
            }
            connection.writer.append(Prefix::GOODBYE.as_bytes());
            connection.writer.flush(&connection.socket);
        }
    }
}
