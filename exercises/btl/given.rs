//! The plumbing: sockets, and the layout of a frame.

use std::io::{self, ErrorKind::WouldBlock};
use std::os::fd::{AsRawFd, RawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};

use glass_btl::{Error, Fragment, Limits, Peer, Result};
use glass_exercise::btl::is_same_user;

pub const LIMITS: Limits = {
    let mut limits = Limits::named("yours");
    // Above tcp, below sm.
    limits.exclusivity = 200;
    limits.eager_limit = 64 << 10;
    limits.max_send_size = 256 << 10;
    limits.latency = 5;
    limits.bandwidth = 10_000;
    limits
};

/// The socket on which a rank listens. Its name is abstract, so no file is ever left behind.
pub struct Door {
    listener: UnixListener,
    pub address: Vec<u8>,
}

impl Door {
    pub fn open() -> Result<Door> {
        let address = format!("glass-yours-{}-{:x}", std::process::id(), fastrand::u64(..));
        let listen = || {
            let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&address)?)?;
            listener.set_nonblocking(true).map(|()| listener)
        };
        let listener = listen().map_err(Error::system("listen on a Unix socket"))?;
        Ok(Door { listener, address: address.into() })
    }

    /// The next stream that a peer has opened, if there is one. It is nonblocking.
    pub fn accept(&self) -> Result<Option<UnixStream>> {
        match self.listener.accept() {
            Ok((stream, _)) if is_same_user(&stream) => nonblocking(stream).map(Some),
            Ok(_) => Ok(None),
            Err(error) if error.kind() == WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
        .map_err(Error::system("accept a connection"))
    }
}

/// It is readable when a peer waits to be accepted.
impl AsRawFd for Door {
    fn as_raw_fd(&self) -> RawFd {
        self.listener.as_raw_fd()
    }
}

/// A nonblocking stream to the door at `address`. It can be written before the peer has accepted it.
pub fn connect(address: &[u8]) -> Result<UnixStream> {
    let dial = || nonblocking(UnixStream::connect_addr(&SocketAddr::from_abstract_name(address)?)?);
    dial().map_err(Error::system("connect to a peer"))
}

fn nonblocking(stream: UnixStream) -> io::Result<UnixStream> {
    stream.set_nonblocking(true).map(|()| stream)
}

/// The error for a write that failed.
pub fn lost(peer: Peer, cause: io::Error) -> Error {
    Error::Lost { peer, why: cause.to_string() }
}

/// A fragment, as it lies among the bytes that were read.
pub struct Frame<'a> {
    pub from: Peer,
    pub tag: u8,
    pub header: &'a [u8],
    pub payload: &'a [u8],
    /// How many bytes the whole frame takes up.
    pub len: usize,
}

/// Appends a frame to `bytes`.
pub fn encode(from: Peer, Fragment { tag, header, payload }: Fragment, bytes: &mut Vec<u8>) {
    bytes.extend(from.0.to_le_bytes());
    bytes.extend((payload.len() as u32).to_le_bytes());
    bytes.extend([tag, header.len() as u8]);
    bytes.extend(header);
    bytes.extend_from_slice(&payload.to_vec());
}

/// The frame with which `bytes` begin, if all of it is there.
pub fn decode(bytes: &[u8]) -> Option<Frame<'_>> {
    let (&from, rest) = bytes.split_first_chunk()?;
    let (&payload_len, rest) = rest.split_first_chunk()?;
    let (&[tag, header_len], rest) = rest.split_first_chunk()?;
    let (header, rest) = rest.split_at_checked(header_len.into())?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(payload_len) as usize)?;
    let from = Peer(u32::from_le_bytes(from));
    Some(Frame { from, tag, header, payload, len: bytes.len() - rest.len() })
}
