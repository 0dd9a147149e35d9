//! A socket on which two jobs' leaders talk before any BTL joins them. Nothing here blocks.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};

use glass_os as os;
use socket2::Socket;

use super::writer::is_transient;
use crate::Sleep;

/// Starts each message, before its length. The digit is the version.
const MARK: &[u8; 8] = b"glass-1\n";
const HEADER: usize = MARK.len() + size_of::<u64>();

/// Whole messages, in both directions.
pub struct MessageSocket {
    socket: Socket,
    unsent: RefCell<Vec<u8>>,
    /// As much of the next message as has come, with its header.
    unfinished: RefCell<Vec<u8>>,
}

impl MessageSocket {
    pub(super) fn new(socket: Socket) -> MessageSocket {
        MessageSocket { socket, unsent: RefCell::default(), unfinished: RefCell::default() }
    }

    /// Borrows a connected socket. It changes none of its settings, and reads only what a `MessageSocket` sent.
    pub fn over(descriptor: RawFd) -> io::Result<MessageSocket> {
        os::copy_socket(descriptor).map(MessageSocket::new)
    }

    /// Queues a message. It leaves during [`MessageSocket::receive`].
    pub fn send(&self, message: &[u8]) {
        let header = [&MARK[..], &(message.len() as u64).to_le_bytes()].concat();
        self.unsent.borrow_mut().extend(header.iter().chain(message));
    }

    /// The next message, of at most `longest` bytes, once it has come and all of ours have left.
    pub fn receive(&self, longest: usize) -> io::Result<Option<Vec<u8>>> {
        let (is_flushed, is_whole) = (is_done(self.flush())?, is_done(self.fill(longest))?);
        Ok((is_flushed && is_whole).then(|| self.unfinished.take().split_off(HEADER)))
    }

    /// Has `sleep` end when [`MessageSocket::receive`] may get further.
    pub fn arm(&self, sleep: &mut Sleep) {
        sleep.until_readable(self.socket.as_raw_fd());
        if !self.unsent.borrow().is_empty() {
            sleep.until_writable(self.socket.as_raw_fd());
        }
    }

    fn flush(&self) -> io::Result<()> {
        let mut unsent = self.unsent.borrow_mut();
        while !unsent.is_empty() {
            let sent =
                self.socket.send_with_flags(&unsent, libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL)?;
            unsent.drain(..sent);
        }
        Ok(())
    }

    fn fill(&self, longest: usize) -> io::Result<()> {
        let mut bytes = self.unfinished.borrow_mut();
        loop {
            let wanted = HEADER + announced_len(&bytes, longest)?;
            if bytes.len() == wanted {
                return Ok(());
            }
            let mut piece = [0; 4096];
            let room = (wanted - bytes.len()).min(piece.len());
            match os::receive_now(&self.socket, &mut piece[..room])? {
                0 => return Err(io::Error::other("the other side closed the connection")),
                len => bytes.extend(&piece[..len]),
            }
        }
    }
}

/// The length in a message's header, or 0 until that has come.
fn announced_len(bytes: &[u8], longest: usize) -> io::Result<usize> {
    let len = bytes.get(MARK.len()..).and_then(<[u8]>::first_chunk).copied();
    let len = len.map_or(0, u64::from_le_bytes);
    if len > longest as u64 || !MARK.iter().zip(bytes).all(|(ours, theirs)| ours == theirs) {
        let why = "the other side is not this version of Glass MPI";
        return Err(io::Error::new(ErrorKind::InvalidData, why));
    }
    Ok(len as usize)
}

fn is_done(attempt: io::Result<()>) -> io::Result<bool> {
    attempt
        .map(|()| true)
        .or_else(|cause| if is_transient(&cause) { Ok(false) } else { Err(cause) })
}
