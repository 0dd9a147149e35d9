//! Writing frames to a socket that may take only part of one.

use std::io::{self, ErrorKind, IoSlice};

use socket2::Socket;
use zerocopy::IntoBytes;

use super::burst::Burst;
use super::wire::Prefix;
use crate::{Fragment, Payload};

/// Up to this size, copying a payload behind its header is cheaper than a gathering write.
const COPY_UP_TO: usize = 2048;

/// The bytes of a connection that the kernel has not taken yet.
#[derive(Default)]
pub(super) struct Writer {
    unsent: Vec<u8>,
    /// How many of them the kernel has taken.
    written: usize,
    /// Until the peer has accepted the connection, they may have to be sent again.
    keeps_sent_bytes: bool,
    pub burst: Burst,
}

impl Writer {
    pub fn is_empty(&self) -> bool {
        self.written == self.unsent.len()
    }

    pub fn keep_sent_bytes(&mut self) {
        self.keeps_sent_bytes = true;
    }

    pub fn forget_sent_bytes(&mut self) {
        self.unsent = self.unsent.split_off(self.written);
        (self.written, self.keeps_sent_bytes) = (0, false);
    }

    /// Starts again from the first byte that was kept. Returns how many had been sent.
    pub fn rewind(&mut self) -> usize {
        std::mem::take(&mut self.written)
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.unsent.extend_from_slice(bytes);
    }

    pub fn append_frame(&mut self, prefix: Prefix, fragment: &Fragment) {
        self.append_head(prefix, fragment);
        let start = self.unsent.len();
        self.unsent.resize(start + fragment.payload.len(), 0);
        fragment.payload.copy_to(&mut self.unsent[start..]);
    }

    fn append_head(&mut self, prefix: Prefix, fragment: &Fragment) {
        self.append(prefix.as_bytes());
        self.append(fragment.header);
    }

    /// Sends a frame with one system call, and keeps what the kernel does not take. Returns how
    /// much it took.
    // ANCHOR: write_frame
    pub fn write_frame(&mut self, socket: &Socket, fragment: &Fragment) -> usize {
        let prefix = Prefix::of(fragment, self.burst.count(socket, fragment));
        match fragment.payload {
            Payload::Bytes(payload) if payload.len() > COPY_UP_TO && !self.keeps_sent_bytes => {
                self.append_head(prefix, fragment);
                self.write_gathering(socket, payload)
            }
            _ => {
                self.append_frame(prefix, fragment);
                self.flush(socket)
            }
        }
    }
    // ANCHOR_END: write_frame

    /// Returns how many bytes the kernel took.
    // ANCHOR: flush
    pub fn flush(&mut self, socket: &Socket) -> usize {
        let bytes = &self.unsent[self.written..];
        // SIGPIPE belongs to the user's program.
        let outcome = socket.send_with_flags(bytes, libc::MSG_NOSIGNAL);
        let taken = bytes_taken(outcome, bytes.len());
        self.advance(taken);
        taken
    }
    // ANCHOR_END: flush

    fn write_gathering(&mut self, socket: &Socket, payload: &[u8]) -> usize {
        let head = &self.unsent[self.written..];
        let parts = [IoSlice::new(head), IoSlice::new(payload)];
        let outcome = socket.send_vectored_with_flags(&parts, libc::MSG_NOSIGNAL);
        let taken = bytes_taken(outcome, head.len() + payload.len());
        let of_head = taken.min(head.len());
        self.advance(of_head);
        self.append(&payload[taken - of_head..]);
        taken
    }

    fn advance(&mut self, taken: usize) {
        self.written += taken;
        if self.is_empty() && !self.keeps_sent_bytes {
            self.unsent.clear();
            self.written = 0;
        }
    }
}

fn bytes_taken(outcome: io::Result<usize>, offered: usize) -> usize {
    match outcome {
        Ok(taken) => taken,
        Err(cause) if is_transient(&cause) => 0,
        // The connection is over. Only reading can tell whether the peer died or said goodbye.
        Err(_) => offered,
    }
}

pub(super) fn is_transient(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted | ErrorKind::OutOfMemory)
        || cause.raw_os_error() == Some(libc::ENOBUFS)
}
