//! No process can tidy up after its own SIGKILL, so the launcher is two: the *guard*, whose id the
//! user knows, and its child the *worker*. Whichever outlives the other ends the job's processes.

use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::ptr;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use nix::errno::Errno;
use nix::sys::prctl;
use nix::sys::signal::{self, SigHandler, SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{self, ForkResult, Pid};

use super::children::{self, end_descendants, reap};

/// The worker's signals, as a descriptor that its poll loop can watch.
#[derive(Clone)]
pub struct Signals {
    queue: Rc<SignalFd>,
    guard: Pid,
}

impl Signals {
    pub fn next(&self) -> Option<Signal> {
        let signal = Signal::try_from(self.queue.read_signal().ok()??.ssi_signo as i32).ok()?;
        // When the guard dies the worker gets SIGTERM, which is reported as the signal that killed
        // the guard.
        let is_orphan = signal == Signal::SIGTERM && unistd::getppid() != self.guard;
        Some(if is_orphan { Signal::SIGKILL } else { signal })
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.queue.as_fd()
    }
}

/// qemu-user before version 9 refuses this. Ranks still die with us there, but their children may not.
fn adopt_orphans() -> nix::Result<()> {
    match prctl::set_child_subreaper(true) {
        Err(Errno::EINVAL) => Ok(()),
        outcome => outcome,
    }
}

/// Runs `work` in the worker. It returns in both processes, with the same exit code.
pub fn guarded(work: impl FnOnce(Signals) -> Result<u8>) -> Result<u8> {
    use Signal::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    let mut watched = SigSet::from_iter([SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2]);
    if !is_ignored(SIGHUP) {
        watched.add(SIGHUP);
    }
    watched.thread_block()?;
    // SAFETY: no handler is installed. A parent that ignored SIGCHLD would hide every exit status.
    unsafe { signal::signal(SIGCHLD, SigHandler::SigDfl) }?;
    // A shell can leave us children of its own, as in `mpiexec ... > >(tee log)`.
    let inherited = children::list();
    let guard = unistd::getpid();
    adopt_orphans()?;

    // SAFETY: the command has only one thread, so the child may do whatever the parent could.
    match unsafe { unistd::fork() }.context("cannot start a process")? {
        ForkResult::Parent { child } => stand_guard(child, &watched, &inherited),
        ForkResult::Child => {
            adopt_orphans()?;
            prctl::set_pdeathsig(SIGTERM)?;
            if unistd::getppid() != guard {
                signal::raise(SIGTERM)?;
            }
            let flags = SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC;
            let result =
                work(Signals { queue: SignalFd::with_flags(&watched, flags)?.into(), guard });
            end_descendants(&[]);
            result
        }
    }
}

fn stand_guard(worker: Pid, watched: &SigSet, inherited: &[Pid]) -> Result<u8> {
    loop {
        let signal = watched.wait()?;
        if signal != Signal::SIGCHLD {
            signal::kill(worker, signal)?;
        } else if let Some((_, status)) = std::iter::from_fn(reap).find(|(pid, _)| *pid == worker) {
            end_descendants(inherited);
            match status.code() {
                Some(code) => return Ok(code as u8),
                None => bail!("the launcher was killed ({status}), so the job has been ended"),
            }
        }
    }
}

/// `nohup` works by leaving SIGHUP ignored.
fn is_ignored(signal: Signal) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: the call only fills in `action`, and all zeros is a valid `sigaction` if it fails.
    unsafe {
        libc::sigaction(signal as i32, ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
