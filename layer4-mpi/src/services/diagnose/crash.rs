//! What a crashed rank reports: the bad address, its frames, and the MPI call that it was in.
//!
//! The heap may be what broke, so the frames are sent without allocating. What does allocate or
//! lock comes last, and if it faults or hangs the process still dies of its first signal.
#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::{mem, process, ptr};

use glass_report::diagnosis::Statement;
use libc::{SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTRAP};

use super::guard::guarded;
use super::{glimpse, tell_briefly, tell_frames};
use crate::abi::{c_int, c_void};
use crate::base::error::flush_standard_output;
use crate::base::lock::is_progress_thread;
use crate::objects::process::rank_without_entering;
use crate::services::observe::stack::{Trace, python::symbol};
use crate::services::observe::{site, with_current};

/// A stack overflow leaves no room for the handler, so the thread that starts MPI gets a spare.
const SPARE_STACK: usize = 256 << 10;
/// The traditional 8 KiB are too few for the kernel's frame and ours together.
const LEAST_STACK: usize = 64 << 10;
const SECONDS_TO_REPORT: u32 = 2;

/// The rank's process id. A child that it forks has the handler too, but is no rank.
static RANK: OnceLock<u32> = OnceLock::new();
static CRASHED_THREAD: AtomicI32 = AtomicI32::new(0);
static FIRST_SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Catches each fatal signal that neither the program nor a sanitizer has a handler for.
/// Ctrl-C is one: the terminal sends it to the ranks too, which die before the launcher can ask.
pub fn catch_signals() {
    RANK.get_or_init(process::id);
    give_handlers_room();
    // Python sets its handler for Ctrl-C only if there is none, and it may start after MPI does.
    // SAFETY: the address is not used.
    let has_python = unsafe { symbol::<usize>(c"Py_IsInitialized") }.is_some();
    // Where a compiler plants a trap, x86-64 raises `SIGILL` and AArch64 `SIGTRAP`.
    for signal in [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT]
        .into_iter()
        .chain((!has_python).then_some(SIGINT))
    {
        // SAFETY: all zeros is a valid `sigaction`, and the call only fills it in.
        let present = unsafe {
            let mut present: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut present);
            present
        };
        if present.sa_sigaction == libc::SIG_DFL || is_gfortrans(present.sa_sigaction) {
            catch(signal);
        }
    }
}

/// gfortran gives every program a handler that only prints a backtrace, and our report says more.
fn is_gfortrans(handler: usize) -> bool {
    let mut file = site::FileName::new();
    site::locate_into(handler, &mut file);
    file.rsplit('/').next().is_some_and(|name| name.starts_with("libgfortran"))
}

/// Gives this thread a spare stack, unless the program has given it one that is large enough.
pub fn give_handlers_room() {
    // SAFETY: all zeros is a valid `stack_t`, and the spare stack is never freed.
    unsafe {
        let mut stack: libc::stack_t = mem::zeroed();
        if libc::sigaltstack(ptr::null(), &mut stack) == 0 && stack.ss_size < LEAST_STACK {
            let (access, flags) =
                (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            let ss_sp = libc::mmap(ptr::null_mut(), SPARE_STACK, access, flags, -1, 0);
            if ss_sp != libc::MAP_FAILED {
                stack = libc::stack_t { ss_sp, ss_flags: 0, ss_size: SPARE_STACK };
                libc::sigaltstack(&stack, ptr::null_mut());
            }
        }
    }
}

fn catch(signal: c_int) {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the type that the flags promise.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

unsafe extern "C" fn handler(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: all zeros is a valid `sigaction`, and the other calls take no pointer.
    // The kernel, or a handler that passes the signal on to
    // us, gives a `siginfo_t` or else null.
    unsafe {
        let mut present: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut present);
        // The program handles Ctrl-C, and has called us only because we were there before it.
        if signal == SIGINT && present.sa_sigaction != handler as *const () as usize {
            return;
        }
        let _ = FIRST_SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst);
        match CRASHED_THREAD.compare_exchange(0, glass_os::thread_id(), SeqCst, SeqCst) {
            Ok(_) if RANK.get() == Some(&process::id()) => {
                catch(SIGALRM);
                libc::alarm(SECONDS_TO_REPORT);
                let is_bad_access =
                    |info: &&libc::siginfo_t| [SIGSEGV, SIGBUS].contains(&signal) && is_fault(info);
                let bad_address = info.as_ref().filter(is_bad_access).map(|it| it.si_addr() as u64);
                report(bad_address);
            }
            Err(first) if first != glass_os::thread_id() && signal != SIGALRM => {
                libc::sleep(SECONDS_TO_REPORT);
            }
            _ => {}
        }
        libc::signal(FIRST_SIGNAL.load(SeqCst), libc::SIG_DFL);
        libc::raise(FIRST_SIGNAL.load(SeqCst));
    }
}

/// A signal that was sent, or that is for an address outside the address space, names none.
fn is_fault(info: &libc::siginfo_t) -> bool {
    info.si_code > 0 && info.si_code != libc::SI_KERNEL
}

fn report(bad_address: Option<u64>) {
    tell_briefly(&Statement::Crashed { bad_address });
    let mut trace = Trace::default();
    // The stack may be what broke.
    guarded(&mut || trace.fill(true));
    guarded(&mut || tell_frames(&trace));
    if is_progress_thread() {
        tell_briefly(&Statement::Call("the progress thread".into()));
    }
    with_current(|entry| tell_briefly(&Statement::Call(entry.name().into())));
    // A healthy program may be in the middle of `printf`, or of a change to the rank.
    if FIRST_SIGNAL.load(SeqCst) == SIGINT {
        glimpse::tell_call();
        return;
    }
    flush_standard_output();
    with_current(|entry| {
        // SAFETY: this thread is in a call, and never returns to it. At worst another thread's
        // work makes this fault, which ends the process as it was about to end anyway.
        let rank = unsafe { rank_without_entering() };
        tell_briefly(&Statement::Call(entry.describe(rank.as_deref()).into()));
    });
    super::check::before_dying();
}
