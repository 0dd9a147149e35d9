//! Facts about this process and its host, and ways into other processes of the same user.

use std::ffi::CStr;
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::path::PathBuf;
use std::time::Duration;

use socket2::Socket;

use crate::check;
use crate::namespace::{THIS_THREAD, namespace_of};

/// The kernel's name for this host. Nothing is looked up.
pub fn host_name() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the kernel writes no more than the length given, which leaves the last byte 0.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into()
}

/// A number that no other living thread has. Rust's own would allocate memory that a C program's
/// main thread never frees, and valgrind would report it.
pub fn this_thread() -> usize {
    // SAFETY: the call takes no pointer.
    unsafe { libc::pthread_self() as usize }
}

/// Equal for processes that share a running kernel and a loopback interface.
pub fn host_identity() -> (String, u64) {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id");
    (boot.unwrap_or_else(|_| host_name()), namespace_of(THIS_THREAD, "net").unwrap_or(0))
}

/// Bytes that nobody can guess.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("Linux has had getrandom since 3.17");
    bytes
}

/// A clock that ticks every few milliseconds and costs almost nothing to read.
#[inline]
pub fn coarse_tick() -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &mut now) };
    now.tv_sec.wrapping_mul(1_000_000_000).wrapping_add(now.tv_nsec)
}

/// Takes up a socket that the launcher left open, and keeps it from this process's children.
pub fn inherit_socket(descriptor: RawFd) -> io::Result<Socket> {
    // SAFETY: the call takes no pointer, and fails on a descriptor that is not open.
    check(unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) })?;
    copy_socket(descriptor)
}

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

/// The file that this code was loaded from.
pub fn library_file() -> Option<PathBuf> {
    let here = library_file as *const () as usize;
    fs::read_to_string("/proc/thread-self/maps").ok()?.lines().find_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).ok());
        (start?..end?).contains(&here).then_some(line[line.find('/')?..].into())
    })
}

/// Copies from another process's memory. Yama and container policies may forbid it.
pub fn read_memory_of(pid: u32, mut address: u64, mut into: &mut [u8]) -> io::Result<()> {
    while !into.is_empty() {
        let local = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
        let remote = libc::iovec { iov_base: address as _, iov_len: into.len() };
        // SAFETY: the kernel writes only to `into`, and checks the remote range itself.
        let copied = unsafe { libc::process_vm_readv(pid as _, &local, 1, &remote, 1, 0) };
        if copied <= 0 {
            return Err(io::Error::last_os_error());
        }
        address += copied as u64;
        into = &mut into[copied as usize..];
    }
    Ok(())
}
