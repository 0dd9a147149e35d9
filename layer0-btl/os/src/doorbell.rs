//! A descriptor that another thread or process can make readable.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use crate::process::open_descriptor_of;

/// A pipe, open at both ends, so that ringing it can never raise SIGPIPE.
pub struct Doorbell(File);

impl Doorbell {
    /// A bell that nobody has rung.
    pub fn new() -> io::Result<Doorbell> {
        let reader = OwnedFd::from(io::pipe()?.0);
        open_descriptor_of("self", reader.as_raw_fd()).map(Doorbell)
    }

    /// The bell that process `pid` holds as `descriptor`.
    pub fn of(pid: u32, descriptor: RawFd) -> io::Result<Doorbell> {
        open_descriptor_of(pid, descriptor).map(Doorbell)
    }

    /// Makes it readable.
    pub fn ring(&self) {
        // The write fails only if the pipe is full, and then the bell is ringing already.
        let _ = (&self.0).write(&[1]);
    }

    /// Makes it quiet again.
    pub fn silence(&self) {
        let mut rings = [0; 256];
        while (&self.0).read(&mut rings).is_ok_and(|count| count == rings.len()) {}
    }
}

impl AsRawFd for Doorbell {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
