//! May a stalled rank vouch that only another rank of its job could end the stall?

use std::fs;

use glass_pml::{Backlog, Stall, Traffic};
use glass_runtime::loadable;

use crate::objects::rank::Rank;

/// Why it may not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Debugger,
    Outside,
    Threads,
    Component,
    Sending,
}

// ANCHOR: evidence
pub fn evidence(rank: &Rank, stall: Stall) -> Result<(Traffic, Backlog), Doubt> {
    let (pml, runtime) = (rank.progress.pml(), rank.progress.runtime());
    // A session can ask for MPI_THREAD_MULTIPLE from any thread, at any time.
    let threads_may_call = || stall.is_shared_by_threads || may_start_a_session();
    if own_status("TracerPid:") != Some(0) {
        Err(Doubt::Debugger)
    } else if may_hear_from_other_jobs(rank) {
        Err(Doubt::Outside)
    } else if has_other_threads(rank) && threads_may_call() {
        Err(Doubt::Threads)
    } else if !runtime.params.text(&loadable::PATH).trim().is_empty() {
        Err(Doubt::Component)
    } else if stall.may_end_alone {
        Err(Doubt::Outside)
    } else {
        let (traffic, backlog) = pml.traffic().zip(pml.backlog()).ok_or(Doubt::Component)?;
        if backlog.is_sending { Err(Doubt::Sending) } else { Ok((traffic, backlog)) }
    }
}
// ANCHOR_END: evidence

impl Doubt {
    /// It follows "rank 3".
    pub fn in_words(self) -> &'static str {
        match self {
            Doubt::Debugger => "has a debugger attached",
            Doubt::Outside => "may hear from outside the job",
            Doubt::Threads => "has other threads that may call MPI",
            Doubt::Component => "uses a component that does not show its messages",
            Doubt::Sending => "has data that a transport has yet to take",
        }
    }
}

pub fn may_hear_from_other_jobs(rank: &Rank) -> bool {
    rank.progress.runtime().modex.knows_other_jobs() || rank.services().connections.has_open_port()
}

/// Does any code in the process call `MPI_Session_init`, from C or Fortran? The library, its bindings
/// and profilers do not count, and they name the profiling form too.
fn may_start_a_session() -> bool {
    glass_os::any_loaded_names(&mut |names| {
        let names = String::from_utf8_lossy(names).to_ascii_lowercase();
        names.contains("mpi_session_init") && !names.contains("pmpi_session_init")
    })
}

fn has_other_threads(rank: &Rank) -> bool {
    // The main thread still counts after it has exited, as a zombie.
    let is_zombie = |status: Vec<u8>| String::from_utf8_lossy(&status).contains("\nState:\tZ");
    let zombies = || u64::from(fs::read("/proc/self/status").is_ok_and(is_zombie));
    let harmless = || zombies() + rank.progress.idle_progress_threads();
    own_status("Threads:").is_none_or(|threads| threads > 1 + harmless())
}

/// A number from this thread's status. Its tracer stands for all threads'.
fn own_status(label: &str) -> Option<u64> {
    let status = fs::read("/proc/thread-self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix(label))?.trim().parse().ok()
}
