//! Saying what is wrong with a program: deadlocks, crashes, `--check`, and what a debugger asks.
//!
//! A rank only gives evidence, as a [`Statement`] on its channel. `mpiexec` hears every rank, and
//! writes the report. None of this is on the path of a message.

pub mod check;
mod crash;
mod inspect;
mod needs;
mod stall;

use std::collections::BTreeMap;
use std::rc::Rc;

use glass_btl::Peer;
use glass_report::diagnosis::{self, Comm, Place, Site, Statement, TOPIC};

use crate::base::error::Result;
use crate::base::mutex::Mutex;
use crate::objects::communicator::Communicator;
use crate::objects::rank::Rank;
use crate::services::observe::{Entry, channel, site};
pub use glass_report::diagnosis::component;

/// Under `--check` every call needs its site, and finding one takes a system call.
static SITES: Mutex<BTreeMap<usize, Option<Site>>> = Mutex::new(BTreeMap::new());

/// Starts the reports that the parameters ask for, if our own launcher is there to write them.
pub fn start(rank: &Rc<Rank>) -> Result {
    let params = &rank.progress.runtime().params;
    if channel::descriptor().is_none() {
        return Ok(());
    }
    if params.flag(&diagnosis::DEADLOCK_REPORTS)? {
        stall::watch(rank);
    }
    if params.flag(&diagnosis::CRASH_REPORTS)? {
        crash::catch_signals();
    }
    rank.services().checker.iter().for_each(|checker| checker.start(rank));
    Ok(())
}

/// Tells the launcher. It allocates nothing, so a signal handler may call it.
fn tell_using(room: &mut [u8], statement: &Statement) {
    room[0] = TOPIC;
    if let Ok(len) = postcard::to_slice(statement, &mut room[1..]).map(|used| used.len()) {
        channel::send(&room[..=len]);
    }
}

fn tell(statement: &Statement) {
    if let Ok(message) = postcard::to_extend(statement, vec![TOPIC]) {
        channel::send(&message);
    }
}

fn place_of(entry: &Entry, rank: &Rank) -> Place {
    let find = |&address: &usize| {
        let (object, address) = site::locate(address)?;
        Some(Site { object: object.to_string_lossy().into_owned().into(), address })
    };
    let address = entry.return_address().wrapping_sub(1);
    let site = SITES.lock().entry(address).or_insert_with_key(find).clone();
    Place { function: entry.name().into(), call: entry.describe(Some(rank)), site }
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
