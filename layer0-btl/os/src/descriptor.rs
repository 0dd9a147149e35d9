//! Keeping the library's descriptors off 0, 1 and 2.
//!
//! The kernel gives out the lowest free number. If a program has closed its standard output, our next
//! socket or region would become descriptor 1, and `printf` would write into it.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::{Mutex, PoisonError};

/// Runs `open` while 0, 1 and 2 are all taken, so that whatever it opens gets higher numbers. Those that
/// were closed are closed again afterwards. Calls must not be nested.
///
/// Moving a descriptor after opening it would leave a moment in which another thread could write to it.
pub fn above_stdio<T>(open: impl FnOnce() -> T) -> T {
    if is_stdio_open() {
        return open();
    }
    // Another thread must not close its placeholders while we count on them.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // Reading or writing an `O_PATH` descriptor fails just as if it were closed.
    let placeholder = || File::options().read(true).custom_flags(libc::O_PATH).open("/").ok();
    let is_low = |file: &File| file.as_raw_fd() <= libc::STDERR_FILENO;
    let _placeholders = Vec::from_iter(std::iter::from_fn(placeholder).take_while(is_low));
    open()
}

/// Did a call fail because this process has as many descriptors as it may?
pub fn is_out_of_descriptors(cause: &io::Error) -> bool {
    cause.raw_os_error() == Some(libc::EMFILE)
}

/// To `poll`, a placeholder counts as closed.
fn is_stdio_open() -> bool {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the array has three entries.
    let outcome = unsafe { libc::poll(streams.as_mut_ptr(), 3, 0) };
    outcome >= 0 && streams.iter().all(|stream| stream.revents & libc::POLLNVAL == 0)
}
