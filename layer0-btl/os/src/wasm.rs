//! A machine with no kernel: one thread on one core, with no descriptors and no other process.
//!
//! Ranks run there over the in-process BTL. Whatever needs a kernel cannot be made: its type has no
//! values, and its constructor says so.
#![allow(missing_docs, clippy::missing_safety_doc, reason = "each item is described for Linux")]

use std::convert::Infallible;
use std::ffi::c_void;
use std::io::{self, ErrorKind::Unsupported};
use std::ops::{Add, Sub};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::Descriptor;

pub(crate) mod poll {
    use std::time::Duration;

    use crate::Descriptor;

    pub struct Interest(Descriptor, bool);

    impl Interest {
        pub fn new(descriptor: Descriptor, is_to_read: bool) -> Interest {
            Interest(descriptor, is_to_read)
        }

        pub fn parts(&self) -> (Descriptor, bool) {
            (self.0, self.1)
        }
    }

    /// Nothing can happen while the only thread sleeps, so the time is up at once.
    pub fn poll(_interests: &mut [Interest], _limit: Option<Duration>) -> bool {
        false
    }
}

/// There is no clock, so time passes by a microsecond at each reading, and every wait still ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Instant {
        static READINGS: AtomicU64 = AtomicU64::new(0);
        Instant(Duration::from_micros(READINGS.fetch_add(1, Relaxed)))
    }

    pub fn elapsed(&self) -> Duration {
        Instant::now() - *self
    }
}

impl Add<Duration> for Instant {
    type Output = Instant;

    fn add(self, time: Duration) -> Instant {
        Instant(self.0 + time)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Instant) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

pub fn cores() -> usize {
    1
}

pub use cores as cores_if_unbound;

pub fn affinity() -> Vec<u8> {
    vec![1]
}

pub fn current_core() -> u32 {
    0
}

pub fn yield_core() {}

pub fn processor_time() -> Duration {
    Duration::ZERO
}

pub fn sleep_on(_: &AtomicU32, _: u32, _: Duration) -> bool {
    false
}

pub fn wake_all(_: &AtomicU32) {}

pub fn this_thread() -> usize {
    1
}

pub fn host_name() -> String {
    "wasm".into()
}

pub fn host_identity() -> (String, u64) {
    (host_name(), 0)
}

/// There is no other process to keep a secret from, so these need only differ from call to call.
pub fn random<const N: usize>() -> [u8; N] {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let call = CALLS.fetch_add(1, Relaxed).to_le_bytes();
    std::array::from_fn(|at| call[at % call.len()])
}

pub fn is_out_of_descriptors(_cause: &io::Error) -> bool {
    false
}

pub fn die_when_pipe_closes(_descriptor: Descriptor, _inode: u64) -> io::Result<()> {
    Err(Unsupported.into())
}

pub fn standing() -> crate::Standing {
    crate::Standing::Inherited
}

pub fn library_file() -> Option<PathBuf> {
    None
}

pub unsafe fn load_symbol(_file: &Path, _symbol: &str) -> Result<*mut c_void, String> {
    Err("WebAssembly has no shared libraries".into())
}

pub fn is_below_an_mpi_program(_variable: &str) -> bool {
    false
}

pub fn ancestors_library(_name: &str) -> Option<String> {
    None
}

pub fn is_typed_in(_shell: u32) -> bool {
    false
}

pub fn socket_of(_process: &str, _descriptor: u32) -> Option<PathBuf> {
    None
}

pub unsafe fn free(_memory: *mut c_void) {}

pub fn with_signals_blocked<T>(start_threads: impl FnOnce() -> T) -> T {
    start_threads()
}

pub fn exit_at_once(code: i32) -> ! {
    std::process::exit(code)
}

pub fn above_stdio<T>(open: impl FnOnce() -> T) -> T {
    open()
}

pub struct Mutex(AtomicBool);

impl Mutex {
    #[allow(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Mutex {
        Mutex(AtomicBool::new(false))
    }

    pub fn lock(&'static self) {
        assert!(self.try_lock(), "the only thread waits for itself");
    }

    pub fn try_lock(&'static self) -> bool {
        !self.0.swap(true, Relaxed)
    }

    pub unsafe fn unlock(&self) {
        self.0.store(false, Relaxed);
    }
}

/// Nobody is asleep while the only thread rings, so it does nothing.
pub struct Doorbell;

impl Doorbell {
    pub fn new() -> io::Result<Doorbell> {
        Ok(Doorbell)
    }

    pub fn ring(&self) {}

    pub fn silence(&self) {}

    pub fn descriptor(&self) -> Descriptor {
        -1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct RegionKey(u64);

pub struct SharedRegion(Infallible);

impl SharedRegion {
    pub fn create(_len: usize) -> io::Result<(SharedRegion, RegionKey)> {
        Err(Unsupported.into())
    }

    pub fn attach(_key: &RegionKey, _offset: u64, _len: usize) -> io::Result<SharedRegion> {
        Err(Unsupported.into())
    }

    pub fn close_to_newcomers(&mut self) {
        match self.0 {}
    }

    pub fn as_ptr(&self) -> *mut u8 {
        match self.0 {}
    }
}

pub struct LauncherSocket(Infallible);

impl LauncherSocket {
    pub fn inherit(_descriptor: Descriptor) -> io::Result<LauncherSocket> {
        Err(Unsupported.into())
    }

    pub fn to_child(_launcher: &mut Command) -> io::Result<(LauncherSocket, Child)> {
        Err(Unsupported.into())
    }

    pub fn descriptor(&self) -> Descriptor {
        match self.0 {}
    }

    pub fn stop_writing(&self) {
        match self.0 {}
    }
}

impl io::Read for LauncherSocket {
    fn read(&mut self, _into: &mut [u8]) -> io::Result<usize> {
        match self.0 {}
    }
}

impl io::Write for &LauncherSocket {
    fn write(&mut self, _bytes: &[u8]) -> io::Result<usize> {
        match self.0 {}
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.0 {}
    }
}
