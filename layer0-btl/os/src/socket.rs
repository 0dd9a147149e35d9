//! What the `socket2` crate does not do with a socket.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::time::Duration;

use socket2::Socket;

use crate::check;

/// A descriptor of our own for someone else's connected socket.
pub fn copy_socket(descriptor: RawFd) -> io::Result<Socket> {
    // SAFETY: the call takes no pointer, and fails on a descriptor that is not open.
    let copy = check(unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 3) })?;
    // SAFETY: the copy is open, and nobody else has it.
    let socket = unsafe { Socket::from_raw_fd(copy) };
    socket.peer_addr().map(|_| socket)
}

/// Reads what has come, without waiting even if the socket is a blocking one.
pub fn receive_now(socket: &Socket, into: &mut [u8]) -> io::Result<usize> {
    let (start, room) = (into.as_mut_ptr().cast(), into.len());
    // SAFETY: the kernel writes only to `into`.
    let len = unsafe { libc::recv(socket.as_raw_fd(), start, room, libc::MSG_DONTWAIT) };
    usize::try_from(len).map_err(|_| io::Error::last_os_error())
}

/// How long a TCP connection has heard nothing, if it has asked more than once; otherwise zero.
pub fn unanswered_for(socket: &Socket) -> Duration {
    let mut len = size_of::<libc::tcp_info>() as libc::socklen_t;
    // SAFETY: the struct is all integers, and the kernel writes at most `len` bytes of it. If the
    // call fails it stays zero.
    let info = unsafe {
        let mut info: libc::tcp_info = std::mem::zeroed();
        let place = (&raw mut info).cast();
        libc::getsockopt(socket.as_raw_fd(), libc::IPPROTO_TCP, libc::TCP_INFO, place, &mut len);
        info
    };
    // One question may be on its way: those to a receiver that has no room are minutes apart.
    if info.tcpi_retransmits.max(info.tcpi_probes) < 2 {
        return Duration::ZERO;
    }
    Duration::from_millis(info.tcpi_last_ack_recv.min(info.tcpi_last_data_recv).into())
}
