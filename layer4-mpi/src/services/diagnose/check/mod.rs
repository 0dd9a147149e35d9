//! `mpiexec --check`: finding what a program gets away with.
//!
//! A rank reports the mistakes that it can find alone. The launcher finds those between two ranks,
//! and those that take debug information. Sections are those of MPI 5.0.
//!
//! | File | Watches |
//! |---|---|
//! | `calls.rs`, `shape.rs` | Each call, as it begins and ends |
//! | `strict.rs`, `transfers.rs` | Messages, from a PML that is wrapped round the real one |
//! | `collective.rs`, `blocks.rs`, `plan.rs` | Collectives |
//! | `window` | One-sided accesses and epochs |
//! | `flights.rs`, `watchpoint.rs` | Buffers that are lent to the library |
//! | `variables.rs` | Buffers that are variables |
//! | `requests.rs` | What is left at the end |

mod blocks;
mod calls;
mod collective;
mod flights;
mod memory;
mod plan;
mod requests;
mod shape;
mod signature;
mod strict;
mod transfers;
mod variables;
mod watchpoint;
mod window;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::{Rc, Weak};

use glass_pml::Progress;
use glass_report::check::{self, Evidence, Mistake, Rule};
use glass_report::diagnosis::{CHECK, Place, Statement};

use self::blocks::Listed;
pub use self::calls::before_dying;
use self::flights::Flights;
use self::requests::Made;
use self::shape::Shape;
use self::strict::Strict;
use self::transfers::Transfers;
use self::variables::Variables;
pub use self::window::WindowCheck;
use super::tell;
use crate::abi::*;
use crate::base::error::Result;
use crate::objects::communicator::Communicator;
use crate::objects::rank::Rank;
use crate::services::observe::channel;
use crate::services::window::Window;

#[derive(Default)]
pub struct Checker {
    rank: OnceCell<Weak<Rank>>,
    sends_wait: bool,
    collectives_wait: bool,
    /// By the address of the function's signature.
    shapes: RefCell<BTreeMap<usize, Rc<Shape>>>,
    transfers: Transfers,
    flights: Rc<Flights>,
    variables: Variables,
    requests: RefCell<HashMap<MPI_Request, Made>>,
    /// The persistent request that `MPI_Start` is at.
    starting: Cell<Option<MPI_Request>>,
    /// The blocks that the present call has listed.
    listed: RefCell<Vec<Listed>>,
    windows: RefCell<Vec<Weak<Window>>>,
    windows_made: Cell<u32>,
    /// Through such a window, a rank may hear anything.
    has_unwatched_window: Cell<bool>,
}

/// Under `--check`, puts the strict PML in place. Nothing may have used `progress` yet.
pub fn wrap(progress: Rc<Progress>) -> Result<(Rc<Progress>, Option<Rc<Checker>>)> {
    let params = &progress.runtime().params;
    if !params.flag(&CHECK)? || channel::descriptor().is_none() {
        return Ok((progress, None));
    }
    let is_kept =
        |name| !check::entries(params.text(&check::IGNORE)).any(|it| it.eq_ignore_ascii_case(name));
    let (sends_wait, collectives_wait) =
        (is_kept(check::SENDS_WAIT), is_kept(check::COLLECTIVES_WAIT));
    let checker = Rc::new(Checker { sends_wait, collectives_wait, ..Checker::default() });
    let it = checker.clone();
    progress.runtime().events.ask_for_matches_first();
    progress.runtime().events.listen(move |event| it.transfers.on_event(&it.flights, event));
    let progress = Rc::into_inner(progress).expect("nothing else has the new PML yet");
    let progress = progress.wrap_pml(|real| Box::new(Strict { real, checker: checker.clone() }));
    Ok((Rc::new(progress), Some(checker)))
}

impl Checker {
    pub(super) fn start(self: &Rc<Self>, rank: &Rc<Rank>) {
        self.rank.get_or_init(|| Rc::downgrade(rank));
        rank.inspector.get_or_init(|| self.clone());
        calls::listen();
    }

    fn each_window(&self, mut visit: impl FnMut(&Window, &WindowCheck)) {
        self.windows.borrow_mut().retain(|window| window.strong_count() > 0);
        let windows = Vec::from_iter(self.windows.borrow().iter().filter_map(Weak::upgrade));
        for window in windows {
            window.check.iter().for_each(|check| visit(&window, check));
        }
    }
}

/// Another job has its own launcher, and may not be under `--check` at all.
fn is_in_this_job(comm: &Communicator) -> bool {
    let size = comm.progress.runtime().modex.size();
    !comm.group.reaches_past(size) && !comm.partners().reaches_past(size)
}

fn mistake(rule: Rule, section: &str, what: &str, places: Vec<Place>) {
    tell(&Statement::Mistake { mistake: Mistake::new(rule, section, what), places });
}

fn testify(evidence: Evidence) {
    tell(&Statement::Evidence(evidence));
}
