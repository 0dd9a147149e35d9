//! Passing descriptors over a Unix datagram socket (`SCM_RIGHTS`).

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::{io, mem, ptr};

/// A control message that carries `N` descriptors.
#[repr(C)]
struct Rights<const N: usize> {
    header: libc::cmsghdr,
    descriptors: [RawFd; N],
}

impl<const N: usize> Rights<N> {
    const LEN: usize = size_of::<libc::cmsghdr>() + size_of::<[RawFd; N]>();

    fn new(descriptors: [RawFd; N]) -> Self {
        // SAFETY: the header is all integers.
        let mut header: libc::cmsghdr = unsafe { mem::zeroed() };
        (header.cmsg_level, header.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
        header.cmsg_len = Self::LEN as _;
        Rights { header, descriptors }
    }

    /// A datagram with this attached. It needs some `data`, since qemu-user drops one with none.
    fn message(&mut self, data: &mut libc::iovec) -> libc::msghdr {
        // SAFETY: zeros are a message with no address and no data.
        let mut message: libc::msghdr = unsafe { mem::zeroed() };
        (message.msg_control, message.msg_controllen) =
            (ptr::from_mut(self).cast(), Self::LEN as _);
        (message.msg_iov, message.msg_iovlen) = (data, 1);
        message
    }
}

fn one_byte(byte: &mut u8) -> libc::iovec {
    libc::iovec { iov_base: ptr::from_mut(byte).cast(), iov_len: 1 }
}

/// Sends a datagram to an abstract name, with the descriptors if there are any. It never waits.
pub(crate) fn send<const N: usize>(
    socket: &UnixDatagram,
    to: &SocketAddr,
    descriptors: Option<[RawFd; N]>,
) -> io::Result<()> {
    let path = to.as_abstract_name().map(|name| [b"\0", name].concat());
    let path = path.and_then(|path| String::from_utf8(path).ok());
    let to = socket2::SockAddr::unix(path.ok_or(io::ErrorKind::InvalidInput)?)?;
    let mut rights = Rights::new(descriptors.unwrap_or([-1; N]));
    let mut byte = 0;
    let mut data = one_byte(&mut byte);
    let mut message = rights.message(&mut data);
    (message.msg_name, message.msg_namelen) = (to.as_ptr().cast_mut().cast(), to.len());
    if descriptors.is_none() {
        message.msg_controllen = 0;
    }
    let flags = libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL;
    // SAFETY: the message points at `to`, `byte` and `rights`, which outlive the call.
    match unsafe { libc::sendmsg(socket.as_raw_fd(), &message, flags) } {
        0.. => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// The descriptors of the next datagram. `NotFound` means that it had none.
pub(crate) fn receive<const N: usize>(socket: &UnixDatagram) -> io::Result<[OwnedFd; N]> {
    // Wait first, so that the standard descriptors are not held for long.
    socket2::SockRef::from(socket).peek(&mut [mem::MaybeUninit::uninit()])?;
    crate::above_stdio(|| take_datagram(socket))
}

fn take_datagram<const N: usize>(socket: &UnixDatagram) -> io::Result<[OwnedFd; N]> {
    let mut rights = Rights::new([-1; N]);
    let mut byte = 0;
    let mut data = one_byte(&mut byte);
    let mut message = rights.message(&mut data);
    // SAFETY: the kernel writes only to `message`, `byte` and `rights`, whose lengths it is told.
    if unsafe { libc::recvmsg(socket.as_raw_fd(), &mut message, libc::MSG_CMSG_CLOEXEC) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let opened = rights.descriptors.into_iter().filter(|&descriptor| descriptor != -1);
    // SAFETY: the kernel has just opened each of them for us.
    let opened = Vec::from_iter(opened.map(|it| unsafe { OwnedFd::from_raw_fd(it) }));
    opened.try_into().map_err(|_| match message.msg_flags & libc::MSG_CTRUNC {
        0 => io::ErrorKind::NotFound.into(),
        _ => io::Error::from_raw_os_error(libc::EMFILE),
    })
}
