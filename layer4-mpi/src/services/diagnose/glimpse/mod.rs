//! Showing the launcher where this rank is, when it is not waiting in MPI and so reads no question.
//!
//! The launcher sends a signal to the thread that started MPI. The handler sends that thread's
//! stack, and then [`resume`]s any sleep that it has cut short. It neither allocates nor locks.
//!
//! A program may use any ordinary signal, so ours is one that the C library hides from it. That
//! library uses it only to cancel threads, and we pass those on. Its `sigaction` refuses the number,
//! which is why this file makes the system calls itself.
#![allow(unsafe_code)]

mod resume;

use std::fmt::Write;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, mem, process, ptr};

use arrayvec::ArrayString;
use glass_report::diagnosis::Statement;
use glass_report::hang::{GLIMPSE_SIGNAL, MainThread, birth_in};

use super::guard::guarded;
use super::stall::WAS_SIGNALLED_IN_MPI;
use super::{tell_briefly, tell_frames};
use crate::abi::*;
use crate::services::observe::stack::Trace;
use crate::services::observe::{Kind, with_current};

/// The kernel's `struct sigaction`.
#[repr(C)]
#[derive(Default)]
struct Action {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// The rank's process and main thread, and the C library's own handler.
static RANK: OnceLock<(u32, i32, usize)> = OnceLock::new();

/// Sets the handler, and returns what the launcher needs to reach this thread.
pub fn allow() -> Option<MainThread> {
    let birth = birth_in(&fs::read("/proc/thread-self/stat").ok()?)?;
    super::crash::give_handlers_room();
    let exchange = |signal: c_int, new: Option<&Action>| {
        let (mut old, new) = (Action::default(), new.map_or(ptr::null(), ptr::from_ref));
        // SAFETY: the pointers are null or to the kernel's struct, whose mask has 8 bytes.
        let result = unsafe { libc::syscall(libc::SYS_rt_sigaction, signal, new, &mut old, 8) };
        (result == 0).then_some(old)
    };
    // SAFETY: all zeros is a valid `sigaction`, and setting the present one changes nothing.
    let thread = unsafe {
        let mut present: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGSYS, ptr::null(), &mut present);
        libc::sigaction(libc::SIGSYS, &present, ptr::null_mut());
        glass_os::thread_id()
    };
    // The C library has just put its code for returning from a handler into that action.
    let model = exchange(libc::SIGSYS, None)?;
    const SA_RESTORER: u64 = 0x0400_0000;
    let flags = (libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK) as u64;
    let flags = flags | model.flags & SA_RESTORER;
    let ours = Action { handler: handler as Handler as usize, flags, mask: !0, ..model };
    RANK.set((process::id(), thread, exchange(GLIMPSE_SIGNAL, None)?.handler)).ok()?;
    exchange(GLIMPSE_SIGNAL, Some(&ours))?;
    Some(MainThread { process: process::id() as i32, thread, birth, resumes: resume::CALLS.into() })
}

pub fn is_main_thread() -> bool {
    RANK.get().is_none_or(|rank| rank.1 == glass_os::thread_id())
}

unsafe extern "C" fn handler(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(&(rank, _, theirs)) = RANK.get() else { return };
    // SAFETY: the kernel gives a `siginfo_t` and a `ucontext_t`, and the C library's handler takes
    // the same.
    unsafe {
        if (*info).si_code != libc::SI_QUEUE || rank != process::id() {
            if ![libc::SIG_DFL, libc::SIG_IGN].contains(&theirs) {
                mem::transmute::<usize, Handler>(theirs)(signal, info, context);
            }
            return;
        }
        let errno = *libc::__errno_location();
        let (mut trace, mut is_in_mpi) = (Trace::default(), false);
        tell_briefly(&Statement::Glimpse);
        guarded(&mut || trace.fill(true));
        guarded(&mut || tell_frames(&trace));
        guarded(&mut || is_in_mpi = tell_call());
        tell_briefly(&Statement::GlimpseEnds);
        WAS_SIGNALLED_IN_MPI.store(is_in_mpi, Relaxed);
        let sighting = (*info).si_value().sival_ptr.addr() as u64;
        resume::resume(&mut *context.cast(), sighting, is_in_mpi);
        *libc::__errno_location() = errno;
    }
}

/// Tells of the MPI call that this thread is in, if any, without touching the rank.
pub fn tell_call() -> bool {
    let told = with_current(|entry| {
        let (mut text, mut comma) = (ArrayString::<512>::new(), "");
        let _ = write!(text, "{}(", entry.name());
        for (name, kind, word) in entry.arguments() {
            let _ = match (kind, name, word as c_int) {
                (Kind::Number, "source", MPI_ANY_SOURCE) => {
                    write!(text, "{comma}{name}=MPI_ANY_SOURCE")
                }
                (Kind::Number, "tag" | "recvtag", MPI_ANY_TAG) => {
                    write!(text, "{comma}{name}=MPI_ANY_TAG")
                }
                (Kind::Number, ..) => write!(text, "{comma}{name}={}", word as isize),
                (Kind::Communicator, ..) if word == MPI_COMM_WORLD.0 => {
                    write!(text, "{comma}{name}=MPI_COMM_WORLD")
                }
                _ => continue,
            };
            comma = ", ";
        }
        let _ = text.try_push(')');
        tell_briefly(&Statement::Call(text.as_str().into()));
    });
    told.is_some()
}
