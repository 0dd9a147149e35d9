//! Descriptors that another thread or process can make readable, to end a sleep.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use crate::{above_stdio, check, random};

/// A doorbell for the threads of one process: an eventfd.
pub struct Doorbell(File);

impl Doorbell {
    /// A bell that nobody has rung.
    pub fn new() -> io::Result<Doorbell> {
        let flags = libc::EFD_CLOEXEC | libc::EFD_NONBLOCK;
        // SAFETY: the call takes no pointer, and nobody else owns the descriptor that it returns.
        above_stdio(|| unsafe { Ok(Doorbell(File::from_raw_fd(check(libc::eventfd(0, flags))?))) })
    }

    /// Makes it readable.
    pub fn ring(&self) {
        // The write fails only if the count is at its limit, and then the bell is ringing already.
        let _ = (&self.0).write(&1u64.to_ne_bytes());
    }

    /// Makes it quiet again.
    pub fn silence(&self) {
        let _ = (&self.0).read(&mut [0; 8]);
    }

    /// What to sleep on.
    pub fn descriptor(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}

/// A doorbell that other processes ring by name: a datagram socket in Linux's abstract namespace.
///
/// The name means the same in every user and PID namespace, and goes when its process ends. A ring
/// carries no data, so a process that has no business here can cause only a needless wake-up.
pub struct NamedDoorbell {
    socket: UnixDatagram,
    name: u64,
}

/// The abstract socket address that `name` stands for.
pub(crate) fn socket_address(name: u64) -> SocketAddr {
    SocketAddr::from_abstract_name(format!("glassmpi-{name:016x}")).expect("the name is short")
}

/// A socket with a new name, which is not 0.
pub(crate) fn bind_new_name() -> io::Result<(UnixDatagram, u64)> {
    let name = u64::from_ne_bytes(random()).max(1);
    Ok((above_stdio(|| UnixDatagram::bind_addr(&socket_address(name)))?, name))
}

impl NamedDoorbell {
    /// A bell that nobody has rung.
    pub fn new() -> io::Result<NamedDoorbell> {
        let (socket, name) = bind_new_name()?;
        socket.set_nonblocking(true)?;
        Ok(NamedDoorbell { socket, name })
    }

    /// What others ring it by. It is never 0.
    pub fn name(&self) -> u64 {
        self.name
    }

    /// Rings the bell of another process. It is no error if that process has ended.
    pub fn ring(&self, name: u64) -> io::Result<()> {
        let address = socket_address(name);
        let outcome = match self.socket.send_to_addr(&[], &address) {
            // Rings that nobody has heard yet count against the sending socket, a few hundred at most.
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                let fresh = above_stdio(UnixDatagram::unbound)?;
                fresh.set_nonblocking(true)?;
                fresh.send_to_addr(&[], &address)
            }
            outcome => outcome,
        };
        outcome.map(drop).or_else(|cause| match cause.kind() {
            // It is ringing already, or is gone.
            io::ErrorKind::WouldBlock | io::ErrorKind::ConnectionRefused => Ok(()),
            _ => Err(cause),
        })
    }

    /// Is the bell of this name certainly gone? Asking does not ring it.
    pub fn is_gone(name: u64) -> bool {
        let probe = above_stdio(UnixDatagram::unbound);
        let outcome = probe.and_then(|probe| probe.connect_addr(&socket_address(name)));
        outcome.is_err_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
    }

    /// Makes it quiet again. A ring that is left over ends the next sleep early, which is harmless.
    pub fn silence(&self) {
        (0..64).take_while(|_| self.socket.recv(&mut []).is_ok()).for_each(drop);
    }
}

impl AsRawFd for NamedDoorbell {
    fn as_raw_fd(&self) -> RawFd {
        self.socket.as_raw_fd()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sleep;

    #[test]
    fn one_process_can_ring_more_bells_than_its_socket_has_room_for() {
        let ours = NamedDoorbell::new().unwrap();
        socket2::SockRef::from(&ours.socket).set_send_buffer_size(0).unwrap();
        let theirs = Vec::from_iter((0..50).map(|_| NamedDoorbell::new().unwrap()));
        theirs.iter().for_each(|bell| ours.ring(bell.name()).unwrap());
        for bell in theirs {
            let name = bell.name();
            assert!(Sleep::is_readable(bell.as_raw_fd()));
            bell.silence();
            assert!(!NamedDoorbell::is_gone(name) && !Sleep::is_readable(bell.as_raw_fd()));
            drop(bell);
            assert!(NamedDoorbell::is_gone(name) && ours.ring(name).is_ok());
        }
    }
}
