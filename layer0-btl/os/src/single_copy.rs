//! The kernel's copy between two processes.

use std::{fs, io};

use crate::namespace::is_proc_ours;

/// Copies from another process's memory. Yama and container policies may forbid it.
pub fn read_memory_of(pid: u32, address: u64, into: &mut [u8]) -> io::Result<()> {
    read_memory_of_thread(pid, address, into).or_else(|cause| {
        if cause.raw_os_error() != Some(libc::ESRCH) || !is_proc_ours() {
            return Err(cause);
        }
        // A main thread that has exited has no memory, but the other threads do.
        let threads = fs::read_dir(format!("/proc/{pid}/task"))?.flatten();
        let mut threads = threads.filter_map(|it| it.file_name().to_str()?.parse().ok());
        let was_read = threads.any(|thread| read_memory_of_thread(thread, address, into).is_ok());
        if was_read { Ok(()) } else { Err(cause) }
    })
}

fn read_memory_of_thread(pid: u32, mut address: u64, mut into: &mut [u8]) -> io::Result<()> {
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
