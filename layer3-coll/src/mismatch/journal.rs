//! The runs of calls that have ended, and who knows about the others.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use glass_btl::Peer;

use super::ledger::{Awaited, CallId, Claim, Ledger, Run, Shape};
use crate::Communicator;

/// How many ended runs a rank remembers. They take 48 bytes each.
const MOST_RUNS: usize = 1 << 14;

/// Something that knows about some of this rank's calls.
pub trait Witness {
    /// Its call that is waiting, and for whom.
    fn waiting(&self) -> Option<(Claim, Peer)>;
    /// Shows all the calls that it knows.
    fn recall(&self, visit: &mut dyn FnMut(Run));
}

/// All that one rank knows, about all its communicators.
#[derive(Default)]
pub struct Journal {
    witnesses: RefCell<Vec<Weak<dyn Witness>>>,
    /// Oldest first.
    ended: RefCell<VecDeque<Run>>,
    pub(super) hook: OnceCell<Box<dyn Fn()>>,
}

impl Ledger {
    #[cold]
    pub fn open(communicator: &Communicator) -> Rc<Ledger> {
        let ledger = Rc::new(Ledger {
            journal: communicator.framework.journal.clone(),
            context: communicator.context,
            ranks: communicator.remote.as_ref().unwrap_or(&communicator.members).size(),
            runs: RefCell::default(),
            blocking: Cell::new(0),
            awaited: Awaited::default(),
        });
        ledger.journal.add(Rc::<Ledger>::downgrade(&ledger));
        ledger
    }

    #[inline(never)]
    pub(super) fn begin_run(&self, runs: &mut Vec<Run>, series: usize, shape: Shape) {
        runs.extend((runs.len()..=series).map(|series| {
            let call = CallId { context: self.context, series: series as u64, number: 0 };
            Run { first: Claim { call, shape }, calls: 0 }
        }));
        self.journal.keep(runs[series]);
        runs[series] = Run { first: Claim { call: runs[series].end(), shape }, calls: 0 };
    }
}

impl Witness for Ledger {
    fn waiting(&self) -> Option<(Claim, Peer)> {
        let peer = self.awaited.peer()?;
        Some((self.runs.borrow()[self.blocking.get()].last(), peer))
    }

    fn recall(&self, visit: &mut dyn FnMut(Run)) {
        self.runs.borrow().iter().copied().for_each(visit);
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.runs.take().into_iter().for_each(|run| self.journal.keep(run));
    }
}

impl Journal {
    /// Calls `hook` now and then as calls begin, for a rank that never has to wait.
    pub fn watch(&self, hook: impl Fn() + 'static) {
        self.hook.get_or_init(|| Box::new(hook));
    }

    /// Asks `witness` from now on, for as long as it lives.
    pub fn add(&self, witness: Weak<dyn Witness>) {
        let witnesses = &mut *self.witnesses.borrow_mut();
        if witnesses.len() == witnesses.capacity() {
            witnesses.retain(|it| it.strong_count() > 0);
            witnesses.reserve(witnesses.len());
        }
        witnesses.push(witness);
    }

    fn keep(&self, run: Run) {
        let ended = &mut *self.ended.borrow_mut();
        if run.calls > 0 {
            if ended.len() == MOST_RUNS {
                ended.pop_front();
            }
            ended.push_back(run);
        }
    }

    /// The calls that are waiting, each with the peer that it waits for.
    pub fn waiting(&self) -> Vec<(Claim, Peer)> {
        self.witnesses.borrow().iter().filter_map(|it| it.upgrade()?.waiting()).collect()
    }

    /// Shows all the calls that this rank remembers.
    pub fn recall(&self, visit: &mut dyn FnMut(Run)) {
        self.ended.borrow().iter().copied().for_each(&mut *visit);
        self.witnesses.borrow().iter().filter_map(Weak::upgrade).for_each(|it| it.recall(visit));
    }
}
