//! Saying where this rank is when it gets a signal, as from `scancel --signal`.
//!
//! The handler cannot look into the rank, which may be in the middle of anything. It speaks for a
//! thread that is outside MPI, and leaves a note for a wait or a poll, which says the rest.
#![allow(unsafe_code)]

use std::fmt::Write;
use std::rc::{Rc, Weak};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{mem, process, ptr};

use arrayvec::ArrayString;
use glass_btl::{Peer, Sleep};
use glass_os::Doorbell;
use glass_pml::Stall;
use glass_report::diagnosis::WHERE_ON_SIGNAL;
use glass_runtime::mca::{Params, Source};

use super::guard::guarded;
use super::idle::QUIET_FOR;
use super::{alone, needs};
use crate::abi::*;
use crate::base::error::Result;
use crate::objects::rank::Rank;
use crate::services::observe::stack::Trace;
use crate::services::observe::{channel, with_current};

/// A note that no wait has seen by then was for a rank outside MPI, and is dropped.
const NOTE_LASTS: Duration = Duration::from_secs(2);
/// Those that mean neither a fault nor the end of the job.
const SIGNALS: [(&str, c_int); 8] = [
    ("URG", libc::SIGURG),
    ("USR1", libc::SIGUSR1),
    ("USR2", libc::SIGUSR2),
    ("HUP", libc::SIGHUP),
    ("QUIT", libc::SIGQUIT),
    ("ALRM", libc::SIGALRM),
    ("CONT", libc::SIGCONT),
    ("WINCH", libc::SIGWINCH),
];

struct Listener {
    me: Peer,
    process: u32,
    since: Instant,
    /// The signal may come to another thread than the one that sleeps.
    doorbell: Doorbell,
    /// What the program had set, if it was a function, and whether that takes three arguments.
    theirs: Option<(usize, bool)>,
}

static LISTENER: OnceLock<Listener> = OnceLock::new();
/// When the signal came, in nanoseconds from [`Listener::since`]. 0 is no note.
static NOTE: AtomicU64 = AtomicU64::new(0);

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

pub fn watch(rank: &Rc<Rank>) -> Result {
    let runtime = rank.progress.runtime();
    let Some(signal) = chosen_signal(&runtime.params)? else { return Ok(()) };
    // SAFETY: all zeros is a valid `sigaction`, which the call fills in.
    let theirs = unsafe {
        let mut theirs: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut theirs);
        theirs
    };
    // Unasked, it takes no signal that the program uses, and leaves the job to `glassmpi where`.
    let is_asked = *runtime.params.source(&WHERE_ON_SIGNAL) != Source::Default;
    if !is_asked && (theirs.sa_sigaction != libc::SIG_DFL || channel::descriptor().is_some()) {
        return Ok(());
    }
    let has_handler = ![libc::SIG_DFL, libc::SIG_IGN].contains(&theirs.sa_sigaction);
    let doorbell = Doorbell::new().map_err(glass_btl::Error::system("make a doorbell"))?;
    LISTENER.get_or_init(|| Listener {
        me: runtime.modex.me(),
        process: process::id(),
        since: Instant::now(),
        doorbell,
        theirs: has_handler
            .then_some((theirs.sa_sigaction, theirs.sa_flags & libc::SA_SIGINFO != 0)),
    });
    let flags = if has_handler { theirs.sa_flags & !libc::SA_RESETHAND } else { libc::SA_RESTART };
    let mut ours = theirs;
    (ours.sa_sigaction, ours.sa_flags) = (handler as Handler as usize, flags | libc::SA_SIGINFO);
    // SAFETY: the handler has the type that the flags promise.
    unsafe { libc::sigaction(signal, &ours, ptr::null_mut()) };

    let (polling, waiting) = (Rc::downgrade(rank), Rc::downgrade(rank));
    rank.progress.watch_polls(move || answer(&polling, None));
    rank.progress.watch_stalls(move |stall, sleep| before_sleep(&waiting, stall, sleep));
    Ok(())
}

fn chosen_signal(params: &Params) -> Result<Option<c_int>> {
    let text = params.text(&WHERE_ON_SIGNAL).trim().to_ascii_uppercase();
    let name = text.strip_prefix("SIG").unwrap_or(&text);
    if ["", "0", "NONE"].contains(&name) {
        return Ok(None);
    }
    let found =
        SIGNALS.iter().find(|&&(known, number)| name == known || name.parse() == Ok(number));
    let valid = || format!("none, or one of {}", SIGNALS.map(|(name, _)| name).join(", "));
    Ok(Some(found.ok_or_else(|| params.invalid(&WHERE_ON_SIGNAL, &valid()))?.1))
}

fn before_sleep(rank: &Weak<Rank>, stall: Stall, sleep: &mut Sleep) {
    let Some(Listener { doorbell, .. }) = LISTENER.get() else { return };
    // Short sleeps are spared the extra descriptor.
    match QUIET_FOR.checked_sub(stall.since.elapsed()) {
        Some(left) => sleep.look_again_after(left),
        None => {
            doorbell.silence();
            sleep.until_readable(doorbell.descriptor());
        }
    }
    answer(rank, Some(stall));
}

fn answer(rank: &Weak<Rank>, stall: Option<Stall>) {
    if NOTE.load(SeqCst) == 0 {
        return;
    }
    let (Some(listener), Some(rank)) = (LISTENER.get(), rank.upgrade()) else { return };
    if (listener.since + Duration::from_nanos(NOTE.swap(0, SeqCst))).elapsed() < NOTE_LASTS {
        let backlog = rank.progress.pml().backlog().unwrap_or_default();
        let wait = needs::wait(&rank, stall.is_some_and(|it| it.is_in_launcher_barrier), &backlog);
        let waited = |stall: Stall| format!("has waited for {} s", stall.since.elapsed().as_secs());
        alone::print(&rank, &stall.map_or("is polling".into(), waited), &wait);
    }
}

unsafe extern "C" fn handler(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(listener) = LISTENER.get() else { return };
    // SAFETY: the first place is this thread's own. The program's handler has the type that its
    // flags gave.
    unsafe {
        let errno = *libc::__errno_location();
        // A forked child is no rank.
        if listener.process == process::id() {
            NOTE.store(listener.since.elapsed().as_nanos() as u64 | 1, SeqCst);
            listener.doorbell.ring();
            guarded(&mut || say_if_outside(listener.me));
        }
        *libc::__errno_location() = errno;
        match listener.theirs {
            Some((theirs, true)) => mem::transmute::<usize, Handler>(theirs)(signal, info, context),
            Some((theirs, false)) => mem::transmute::<usize, extern "C" fn(c_int)>(theirs)(signal),
            None => {}
        }
    }
}

/// It neither allocates nor locks.
fn say_if_outside(me: Peer) {
    if with_current(|_| ()).is_some() {
        return;
    }
    let (mut text, mut trace) = (ArrayString::<2048>::new(), Trace::default());
    let _ = writeln!(text, "glassmpi: {me} is running outside MPI");
    guarded(&mut || trace.fill(true));
    trace.visit(&mut |frame| alone::write_frame(&mut text, &frame));
    // SAFETY: the pointer and the length describe `text`. A failure has nowhere to go.
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}
