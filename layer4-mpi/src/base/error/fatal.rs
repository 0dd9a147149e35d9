//! Ending the job.
#![allow(unsafe_code)]

use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Duration;
use std::{panic, ptr, thread};

use glass_btl::Peer;

use crate::abi::*;
use crate::objects::process::Process;

/// How long the launcher gets to name the rank that really failed, and to stop this one.
const WAIT_FOR_THE_LAUNCHER: Duration = Duration::from_secs(2);

static THIS_RANK: OnceLock<Peer> = OnceLock::new();

/// From now on, messages name this rank.
pub fn name_this_rank(me: Peer) {
    THIS_RANK.get_or_init(|| me);
}

/// This process's rank in its job. Before `MPI_Init`, it is what the launcher's variable says.
pub fn this_rank() -> Option<Peer> {
    THIS_RANK.get().copied().or_else(|| std::env::var("PMI_RANK").ok()?.parse().ok().map(Peer))
}

/// Says `sentence`, asks the launcher to end every rank, and exits.
pub fn abort(process: &Process, exit_code: c_int, sentence: &str) -> ! {
    last_words(sentence);
    if let Some(rank) = process.rank() {
        rank.progress.runtime().modex.abort(exit_code);
    }
    exit(exit_code)
}

/// The exit status for a fatal error: its class, if a status can hold that.
pub(super) fn exit_code(class: c_int) -> c_int {
    if (1..=MPI_ERR_ABI).contains(&class) { class } else { MPI_ERR_OTHER }
}

pub(super) fn transport_failed(process: &Process, cause: &glass_btl::Error, sentence: &str) -> ! {
    if matches!(cause, glass_btl::Error::Lost { .. }) {
        flush_c_streams();
        thread::sleep(WAIT_FOR_THE_LAUNCHER);
    }
    abort(process, 1, sentence)
}

/// A panic is a bug of ours, and C cannot catch it. This reports it and exits before it unwinds.
pub fn end_the_job_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        let place = this_rank().map(|rank| format!(" on {rank}")).unwrap_or_default();
        last_words(&format!("that is a bug in Glass MPI{place}; please report it"));
        exit(MPI_ERR_INTERN)
    }));
}

fn last_words(sentence: &str) {
    flush_c_streams();
    // One write, so that ranks that fail together do not mix their lines. It has nowhere to fail to.
    let _ = io::stderr().write_all(format!("glassmpi: {sentence}\n").as_bytes());
}

/// What the program has printed is often the best clue to what went wrong.
fn flush_c_streams() {
    // SAFETY: null asks for every open stream.
    unsafe { libc::fflush(ptr::null_mut()) };
}

/// Skips the program's `atexit` functions, which may call MPI.
fn exit(code: c_int) -> ! {
    // SAFETY: it takes no pointer, and does not return.
    unsafe { libc::_exit(code) }
}
