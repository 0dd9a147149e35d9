//! Ending the job, from any thread or signal handler, and from inside any call.
//!
//! The code that was interrupted may hold any lock: the rank's, a stream's or `malloc`'s. So nothing
//! here allocates or waits for a lock, and a timer ends the process if a step blocks all the same.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::time::Duration;
use std::{mem, panic, ptr, thread};

use arrayvec::ArrayString;
use glass_runtime::{Modex, Peer, PmixAbort, Runtime};

use super::stdio;
use crate::abi::*;

/// How long the launcher gets to name the rank that really failed, and to stop this one.
const WAIT_FOR_THE_LAUNCHER: Duration = Duration::from_secs(2);
/// Each second the timer interrupts a write that is stuck. After so many, it gives up on the rest.
const SECONDS_TO_FLUSH: u32 = 3;

static THIS_RANK: OnceLock<Peer> = OnceLock::new();
static LAUNCHER_SOCKET: AtomicI32 = AtomicI32::new(-1);
static PMIX: OnceLock<PmixAbort> = OnceLock::new();
/// libpmix may block, so it gets one try, and only while the timer can still end that.
static MAY_CALL_PMIX: AtomicBool = AtomicBool::new(true);
/// The thread that is ending the job, or 0.
static ABORTING_THREAD: AtomicI32 = AtomicI32::new(0);
static EXIT_CODE: AtomicI32 = AtomicI32::new(0);
static LAST_REPORT: OnceLock<fn()> = OnceLock::new();

/// Has the aborting thread call `report`, under the timer. It must not allocate.
pub fn before_aborting(report: fn()) {
    LAST_REPORT.get_or_init(|| report);
}

/// While this lives, an abort asks the launcher to end the other ranks. It keeps the socket open.
pub struct AbortChannel {
    _runtime: Rc<Runtime>,
}

impl AbortChannel {
    /// From now on, messages also name this rank.
    pub fn open(runtime: &Rc<Runtime>) -> AbortChannel {
        THIS_RANK.get_or_init(|| runtime.modex.me());
        LAUNCHER_SOCKET.store(runtime.modex.launcher_socket().unwrap_or(-1), SeqCst);
        runtime.modex.pmix_abort().inspect(|&abort| _ = PMIX.set(abort));
        AbortChannel { _runtime: runtime.clone() }
    }
}

impl Drop for AbortChannel {
    fn drop(&mut self) {
        LAUNCHER_SOCKET.store(-1, SeqCst);
    }
}

/// This process's rank in its job. Before `MPI_Init`, it is what the launcher's variable says.
pub fn this_rank() -> Option<Peer> {
    THIS_RANK.get().copied().or_else(|| {
        // SAFETY: the name is a C string, and so is the value unless it is null.
        let value =
            |name: &CStr| unsafe { Some(CStr::from_ptr(libc::getenv(name.as_ptr()).as_ref()?)) };
        let text = value(c"PMI_RANK").or_else(|| value(c"PMIX_RANK"))?;
        text.to_str().ok()?.parse().ok().map(Peer)
    })
}

/// An abort that has begun. The process ends within seconds, whatever this thread does next.
#[must_use]
pub struct Abort(());

impl Abort {
    /// `MPI_Abort`.
    pub fn requested(exit_code: c_int) -> Abort {
        let mut sentence = ArrayString::<80>::new();
        let _ = match this_rank() {
            Some(rank) => write!(sentence, "{rank} called MPI_Abort with code {exit_code}"),
            None => write!(sentence, "the program called MPI_Abort with code {exit_code}"),
        };
        Abort::begin(exit_code, &sentence)
    }

    /// Flushes the program's output, which is often the best clue, and says `sentence`.
    fn begin(exit_code: c_int, sentence: &str) -> Abort {
        block_signals();
        let me = glass_os::thread_id();
        match ABORTING_THREAD.compare_exchange(0, me, SeqCst, SeqCst) {
            Ok(_) => EXIT_CODE.store(exit_code, SeqCst),
            Err(first) if first == me => Abort(()).finish(),
            // The first thread's code and message stand, and that thread ends the process.
            Err(_) => loop {
                thread::sleep(Duration::MAX);
            },
        }
        start_timer(me);
        stdio::flush_all();
        stdio::say(["glassmpi: ", sentence, "\n"]);
        LAST_REPORT.get().inspect(|report| report());
        Abort(())
    }

    /// Asks the launcher to end every rank, and exits. It skips the program's `atexit` functions,
    /// which may call MPI.
    pub fn finish(self) -> ! {
        let (socket, exit_code) = (LAUNCHER_SOCKET.load(SeqCst), EXIT_CODE.load(SeqCst));
        if MAY_CALL_PMIX.swap(false, SeqCst) {
            PMIX.get().inspect(|abort| abort.request(exit_code));
        }
        let mut line = ArrayString::<40>::new();
        let _ = Modex::abort_request(&mut line, exit_code);
        let flags = libc::MSG_NOSIGNAL | libc::MSG_DONTWAIT;
        // SAFETY: the pointer and the length describe `line`. With no launcher, the send just fails.
        unsafe {
            libc::send(socket, line.as_ptr().cast(), line.len(), flags);
            libc::_exit(exit_code)
        }
    }
}

/// Says `sentence`, and ends the job.
pub fn abort(exit_code: c_int, sentence: &str) -> ! {
    Abort::begin(exit_code, sentence).finish()
}

/// This thread wants a lock that it holds, which only a signal handler can bring about.
#[cold]
pub fn abort_for_reentry() -> ! {
    let why = "a signal handler called MPI while its thread was inside MPI; have the handler set a \
               flag, or call MPI_Abort";
    abort(MPI_ERR_OTHER, why)
}

/// The exit status for a fatal error: its class, if a status can hold that.
pub(super) fn exit_code(class: c_int) -> c_int {
    if (1..=MPI_ERR_ABI).contains(&class) { class } else { MPI_ERR_OTHER }
}

pub(super) fn transport_failed(cause: &glass_btl::Error, sentence: &str) -> ! {
    if matches!(cause, glass_btl::Error::Lost { .. }) {
        stdio::flush_standard_output();
        thread::sleep(WAIT_FOR_THE_LAUNCHER);
    }
    abort(1, sentence)
}

/// A panic is a bug of ours, and C cannot catch it. This reports it and aborts before it unwinds.
pub fn end_the_job_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        let place = this_rank().map(|rank| format!(" on {rank}")).unwrap_or_default();
        abort(MPI_ERR_INTERN, &format!("that is a bug in Glass MPI{place}; please report it"))
    }));
}

/// None of the program's handlers may run on this thread again, and `SIGPIPE` must not end it.
fn block_signals() {
    // SAFETY: all zeros is a valid `sigset_t`.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, ptr::null_mut());
    }
}

/// Interrupts `thread` every second. A fault while flushing, as on a stream that another thread is
/// closing, finishes the abort too.
fn start_timer(thread: libc::pid_t) {
    extern "C" fn on_signal(signal: c_int) {
        static SECONDS: AtomicU32 = AtomicU32::new(0);
        if signal != libc::SIGRTMAX() || SECONDS.fetch_add(1, SeqCst) + 1 >= SECONDS_TO_FLUSH {
            MAY_CALL_PMIX.store(false, SeqCst);
            Abort(()).finish();
        }
    }
    // SAFETY: all zeros is valid for each of these structs, and every pointer is to a local. The
    // timer is made by system calls because an old C library's `timer_create` allocates.
    unsafe {
        let (mut action, mut signals): (libc::sigaction, libc::sigset_t) = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGRTMAX(), libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT] {
            libc::sigaction(signal, &action, ptr::null_mut());
            libc::sigaddset(&mut signals, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut());

        let (mut event, mut timer): (libc::sigevent, c_int) = mem::zeroed();
        event.sigev_notify = libc::SIGEV_THREAD_ID;
        event.sigev_notify_thread_id = thread;
        event.sigev_signo = libc::SIGRTMAX();
        let second = libc::timespec { tv_sec: 1, tv_nsec: 0 };
        let period = libc::itimerspec { it_interval: second, it_value: second };
        if libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, &event, &mut timer) == 0 {
            libc::syscall(libc::SYS_timer_settime, timer, 0, &period, ptr::null::<c_void>());
        }
    }
}
