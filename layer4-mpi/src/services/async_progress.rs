//! `--mca mpi_async_progress 1`: the life of the progress thread, and its place in the process.
//!
//! What it does is in `layer2-pml/src/progress/thread.rs`. It runs while the program has MPI
//! initialized or a session open.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{env, process};

use glass_btl::Runtime;
use glass_os as os;
use glass_pml::ProgressThread;
use glass_report::diagnosis::CHECK;

use super::{diagnose, observe};
use crate::base::error::{Error, Result};
use crate::base::lock::{self, Locked, call_user};
use crate::base::mutex::Mutex;
use crate::objects::fast_path;
use crate::objects::process::rank_without_entering;
use crate::objects::rank::Rank;

/// Where the thread runs, if not where the rank does. Our launcher sets it for a rank that it binds.
const SPARE_CPUS: &str = "GLASS_SPARE_CPUS";
/// The usual size of a main thread's, since the program's operators may run on it.
const STACK: usize = 8 << 20;
/// The exiting thread may hold the lock that ours waits for, so `exit` waits only so long.
const WAIT_AT_EXIT: Duration = Duration::from_millis(500);

struct Running {
    control: Arc<ProgressThread>,
    thread: JoinHandle<()>,
}

static RUNNING: Mutex<Option<Running>> = Mutex::new(None);
/// The process that has the thread. A child of `fork` has only a copy of [`RUNNING`].
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Refuses the tools that take the library to work only inside calls.
pub fn check_settings(runtime: &Runtime) -> Result {
    if !ProgressThread::is_wanted(runtime)? {
        return Ok(());
    }
    let (tool, why) = if runtime.params.flag(&CHECK)? {
        ("--check", "takes whatever changes a buffer between two calls to be the program")
    } else if observe::is_narrated() {
        ("--explain", "tells only what happens inside calls (--trace shows the thread too)")
    } else {
        return spare_cpus().map(drop);
    };
    Err(setting(format!(
        "mpi_async_progress cannot be used with {tool}, which {why}; leave {tool} out, or add \
         `--mca mpi_async_progress 0`"
    )))
}

/// Starts the thread, if the parameters ask for one and it is not running. Call it with the lock.
pub fn start(rank: &Rank) -> Result {
    let runtime = rank.progress.runtime();
    if !ProgressThread::is_wanted(runtime)? || RUNNING.lock().is_some() {
        return Ok(());
    }
    fast_path::close();
    // SAFETY: the path is closed by the call that opens the rank, so no call is ever on it.
    unsafe { Locked::take_turns_in(&rank.progress) };
    let (control, cpus) = (ProgressThread::new(runtime)?, spare_cpus()?);
    let its_control = control.clone();
    let builder = thread::Builder::new().name("glassmpi-async".into()).stack_size(STACK);
    let thread = os::spawn_without_signals(builder, move || run(&its_control, &cpus))
        .map_err(glass_btl::Error::system("start the thread for mpi_async_progress"))?;
    *RUNNING.lock() = Some(Running { control, thread });
    OWNER.store(process::id(), Relaxed);

    static HANDLERS: Once = Once::new();
    // SAFETY: the functions take nothing, and the library is never unloaded.
    HANDLERS.call_once(|| unsafe {
        libc::atexit(stop_at_exit);
        libc::pthread_atfork(
            Some(lock::before_fork),
            Some(lock::after_fork),
            Some(lock::after_fork),
        );
    });
    Ok(())
}

fn run(control: &Arc<ProgressThread>, cpus: &[usize]) {
    if !cpus.is_empty()
        && let Err(cause) = os::bind_this_thread(cpus)
    {
        let fix = "list processors that the job may use, or unset it";
        fail(setting(format!("cannot run on {SPARE_CPUS}={cpus:?}: {cause}; {fix}")));
    }
    let enter = || {
        diagnose::note_work_of_progress_thread();
        observe::begin_progress_turn();
        // SAFETY: this thread has the lock, and drops the result before it lets go for good.
        Some(unsafe { rank_without_entering() }?.progress.clone())
    };
    // SAFETY: `start` has had the process's one rank take turns.
    if let Err(cause) = unsafe { lock::run_progress_thread(control, enter) } {
        fail(cause.into());
    }
}

/// These errors end the job under any handler, as they would in the program's next call.
fn fail(error: Error) {
    error.handle("the progress thread", None);
}

/// Returns when the thread has ended. Call it with the lock, which it lets go of meanwhile.
pub fn stop() {
    if let Some(thread) = ask_to_stop() {
        let _ = call_user(|| thread.join());
    }
}

/// `exit` is about to free the program's buffers, and to tear down the libraries under ours.
extern "C" fn stop_at_exit() {
    let (thread, since) = (ask_to_stop(), Instant::now());
    while thread.as_ref().is_some_and(|it| !it.is_finished()) && since.elapsed() < WAIT_AT_EXIT {
        thread::sleep(Duration::from_micros(200));
    }
}

/// Gives the thread to wait for, unless there is none or the caller is one of its callbacks.
fn ask_to_stop() -> Option<JoinHandle<()>> {
    (OWNER.load(Relaxed) == process::id()).then_some(())?;
    let Running { control, thread } = RUNNING.lock().take()?;
    control.stop();
    (!lock::is_progress_thread()).then_some(thread)
}

fn spare_cpus() -> Result<Vec<usize>> {
    let list = env::var(SPARE_CPUS).unwrap_or_default();
    let cpus = list.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::parse::<u16>);
    cpus.map(|cpu| cpu.map(usize::from)).collect::<Result<_, _>>().map_err(|_| {
        setting(format!("{SPARE_CPUS} is {list:?}; list processors by number, as in 2,3"))
    })
}

fn setting(sentence: String) -> Error {
    glass_btl::Error::Setting(sentence).into()
}
