//! Looking for a mismatch, and ending the job if there is one.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use glass_coll::Inquiry;
use glass_pml::Stall;
use glass_report::diagnosis::DEADLOCK_REPORTS;

use crate::base::error::{Error, Result};
use crate::objects::communicator::context;
use crate::objects::rank::Rank;
use crate::services::observe::{channel, with_current};

pub const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// How long a collective waits for a peer before it asks what that one was given.
const PATIENCE: Duration = Duration::from_secs(1);
/// Our launcher's reports show every rank, so they get time to come first.
const PATIENCE_WITH_REPORTS: Duration = Duration::from_secs(10);
/// For a rank that only polls, and so has no stalls.
const LOOKS_PER_SEARCH_FOR_STRAYS: u32 = 16;

pub struct Watcher {
    pub rank: Weak<Rank>,
    /// Of the inquiry's messages.
    pub context: u64,
    /// Was the inquiry idle after the last look?
    pub is_idle: Cell<bool>,
    /// `--check` compares the counts itself, and a replay allows no message that was not recorded.
    inquiry: Option<RefCell<Inquiry>>,
    looks: Cell<u32>,
    pub next_look: Cell<Instant>,
    /// The stall whose last sleep a look took the place of.
    pub looked_in: Cell<Option<Instant>>,
    searched_in: Cell<Option<Instant>>,
}

impl Watcher {
    pub fn new(rank: &Rc<Rank>) -> Result<Watcher> {
        let (params, services) = (&rank.progress.runtime().params, rank.services());
        let has_reports = channel::descriptor().is_some() && params.flag(&DEADLOCK_REPORTS)?;
        let patience = if has_reports { PATIENCE_WITH_REPORTS } else { PATIENCE };
        let context = context::derive([context::INQUIRY]);
        let inquiry = Inquiry::new(&rank.coll, context, patience);
        let may_ask = services.checker.is_none() && services.replay.is_none();
        Ok(Watcher {
            rank: Rc::downgrade(rank),
            context,
            is_idle: Cell::new(true),
            inquiry: may_ask.then(|| inquiry.into()),
            looks: Cell::new(0),
            next_look: Cell::new(Instant::now() + BETWEEN_LOOKS),
            looked_in: Cell::new(None),
            searched_in: Cell::new(None),
        })
    }

    pub fn has_plans(&self) -> bool {
        self.inquiry.as_ref().is_some_and(|inquiry| inquiry.borrow().has_plans())
    }

    #[cold]
    pub fn look(&self) {
        let now = Instant::now();
        let Some(rank) = self.rank.upgrade() else { return };
        let inquiry = self.inquiry.as_ref();
        if let Some(mismatch) = inquiry.and_then(|it| it.borrow_mut().look(&rank.progress, now)) {
            let handles = rank.communicators.handles().into_iter();
            let mut comms = handles.filter_map(|handle| rank.communicators.peek(handle));
            match comms.find(|comm| comm.context == mismatch.context).and_then(|it| it.name.text())
            {
                Some(name) => end_the_job(format_args!("on {name}, {mismatch}")),
                None => end_the_job(mismatch),
            }
        }
        self.is_idle.set(inquiry.is_none_or(|it| it.borrow().is_idle()));
        self.looks.update(|looks| (looks + 1) % LOOKS_PER_SEARCH_FOR_STRAYS);
        if self.looks.get() == 0 {
            look_for_a_stray(&rank);
        }
    }

    pub fn look_for_a_stray_once(&self, stall: Stall) {
        if self.searched_in.replace(Some(stall.since)) != Some(stall.since) {
            self.rank.upgrade().inspect(|rank| look_for_a_stray(rank));
        }
    }
}

fn look_for_a_stray(rank: &Rank) {
    let backlog = rank.progress.pml().backlog();
    if let Some(peer) = backlog.as_ref().and_then(glass_coll::find_other_algorithm) {
        end_the_job(format_args!(
            "{peer} has chosen another algorithm for a collective call than this rank has, so the \
             call can never end; the counts and datatypes of a collective call must describe the \
             same data on every rank"
        ));
    }
}

/// No handler is asked: the call has transfers that can be neither finished nor taken back.
fn end_the_job(why: impl Display) {
    let error = Error::from(glass_btl::Error::System(why.to_string()));
    error.handle(with_current(|entry| entry.name()).unwrap_or("MPI"), None);
}
