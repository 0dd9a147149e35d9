//! Saying what is wrong with a program: deadlocks, crashes, `--check`, and what a debugger asks.
//!
//! A rank only gives evidence, as a [`Statement`] on its channel. `mpiexec` hears every rank, and
//! writes the report. None of this is on the path of a message.

mod alone;
pub mod check;
mod crash;
mod evidence;
mod glimpse;
mod guard;
mod holds;
mod idle;
mod inspect;
mod needs;
mod on_signal;
mod raised;
mod stall;

use std::collections::BTreeMap;
use std::rc::Rc;

use glass_btl::Peer;
use glass_report::diagnosis::{self, Comm, Place, Statement, TOPIC};
use glass_report::stack::Stack;

pub use self::idle::note_work_of_progress_thread;
pub use self::raised::look_for_an_exception;
use crate::base::error::{Result, before_aborting};
use crate::base::mutex::Mutex;
use crate::objects::communicator::Communicator;
use crate::objects::rank::Rank;
use crate::services::observe::stack::{self, Trace};
use crate::services::observe::{Entry, channel};
pub use glass_report::diagnosis::component;

/// Under `--check` every call needs its stack, and a program has few different ones.
static STACKS: Mutex<BTreeMap<Trace, Stack>> = Mutex::new(BTreeMap::new());
const MOST_STACKS: usize = 1024;

/// At the program's first call, which may already fail.
pub fn prepare() {
    stack::prepare();
    if channel::descriptor().is_some() {
        before_aborting(tell_abort);
    }
}

/// Starts the reports that the parameters ask for. Most need our own launcher to write them.
pub fn start(rank: &Rc<Rank>) -> Result {
    let params = &rank.progress.runtime().params;
    stall::watch(rank)?;
    on_signal::watch(rank)?;
    if channel::descriptor().is_none() {
        return Ok(());
    }
    raised::watch();
    tell(&Statement::Started(
        params.flag(&diagnosis::WHERE_SIGNAL)?.then(glimpse::allow).flatten(),
    ));
    if params.flag(&diagnosis::CRASH_REPORTS)? {
        crash::catch_signals();
    }
    rank.services().checker.iter().for_each(|checker| checker.start(rank));
    Ok(())
}

/// Tells the launcher. It allocates nothing, so a signal handler may call it.
fn tell_briefly(statement: &Statement) {
    let mut room = [TOPIC; 1536];
    if let Ok(len) = postcard::to_slice(statement, &mut room[1..]).map(|used| used.len()) {
        channel::send(&room[..=len]);
    }
}

/// Tells the launcher of each frame, with no allocation.
fn tell_frames(trace: &Trace) {
    trace.visit(&mut |frame| tell_briefly(&Statement::Frame(frame)));
}

/// The stack of a thread that is ending the job.
fn tell_abort() {
    tell_briefly(&Statement::Aborting);
    tell_frames(&guarded_trace());
    check::before_dying();
}

fn tell(statement: &Statement) {
    if let Ok(message) = postcard::to_extend(statement, vec![TOPIC]) {
        channel::send(&message);
    }
}

/// A correct program may call MPI from a stack that cannot be unwound to its end, as a coroutine's.
fn guarded_trace() -> Trace {
    let mut trace = Trace::default();
    guard::guarded(&mut || trace.fill(false));
    trace
}

fn place_of(entry: &Entry, rank: &Rank) -> Place {
    let mut stacks = STACKS.lock();
    if stacks.len() >= MOST_STACKS {
        stacks.clear();
    }
    let stack = stacks.entry(guarded_trace()).or_insert_with_key(Trace::resolve).clone();
    Place { function: entry.name().into(), call: entry.describe(Some(rank)), stack }
}

fn comm_of(comm: &Communicator) -> Comm {
    let unnamed = || format!("communicator {:#x}", comm.handle.get().0);
    Comm { context: comm.context, name: comm.name.text().unwrap_or_else(unnamed) }
}

/// The communicators that the program has handles to, for finding one by its context.
struct Communicators(Vec<Rc<Communicator>>);

impl Communicators {
    fn of(rank: &Rank) -> Communicators {
        let handles = rank.communicators.handles().into_iter();
        Communicators(handles.filter_map(|handle| rank.communicators.peek(handle)).collect())
    }

    fn find(&self, context: u64) -> Option<&Communicator> {
        self.0.iter().find(|comm| comm.context == context).map(|comm| &**comm)
    }
}

/// Reports number every rank as `MPI_COMM_WORLD` does.
fn world_rank(comm: &Communicator, partner: u32) -> Option<u32> {
    comm.partners().peer(partner).map(|Peer(number)| number)
}
