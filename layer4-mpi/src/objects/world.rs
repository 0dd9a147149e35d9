//! Has `MPI_Init` or `MPI_Finalize` been called? Any thread may ask, and so may a signal handler.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use glass_os as os;

use crate::abi::*;
use crate::base::error::Error;
use crate::base::mutex::Mutex;

/// How far the program is between `MPI_Init` and `MPI_Finalize`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum World {
    NotStarted,
    Running { thread_level: c_int, main_thread: usize },
    Finalized,
}

static RUNNING: OnceLock<World> = OnceLock::new();
static IS_FINALIZED: AtomicBool = AtomicBool::new(false);
static HOST_NAME: Mutex<Option<String>> = Mutex::new(None);

pub fn get() -> World {
    match RUNNING.get() {
        None => World::NotStarted,
        Some(_) if IS_FINALIZED.load(Acquire) => World::Finalized,
        Some(&running) => running,
    }
}

/// The calling thread becomes the main thread.
pub fn start(thread_level: c_int) {
    RUNNING.get_or_init(|| World::Running { thread_level, main_thread: os::this_thread() });
}

pub fn finalize() {
    IS_FINALIZED.store(true, Release);
}

/// The error for a call that needs MPI to be running.
#[cold]
pub fn not_running() -> Error {
    let why = match get() {
        World::Finalized => "MPI_Finalize has already been called; move this call before it",
        _ => "MPI is not running yet; call MPI_Init first",
    };
    Error::new(MPI_ERR_OTHER, why)
}

/// Keeps the name by which the job knows this host.
pub fn name_this_host(name: String) {
    *HOST_NAME.lock() = Some(name);
}

/// `MPI_Get_processor_name`.
pub fn host_name() -> String {
    HOST_NAME.lock().clone().unwrap_or_else(os::host_name)
}
