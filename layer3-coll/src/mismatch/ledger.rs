//! What this rank's collective calls were given, and whom they wait for.
//!
//! A rank may be far past a call when it is asked about it. Loops repeat a call, so what is kept is
//! each run of like calls: a call that continues a run costs a comparison and an addition.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use glass_btl::Peer;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::{Call, Communicator, Style};

/// How many ended runs a rank remembers. They take 48 bytes each.
const MOST_RUNS: usize = 1 << 14;
/// The hook of [`Journal::watch`] hears of one call in so many.
const CALLS_PER_HOOK: u64 = 256;

/// The calls that all ranks count alike: the nonblocking ones, the persistent ones, and from here
/// on the blocking ones of each operation.
const BLOCKING_SERIES: usize = 2;

/// What every rank of the communicator calls the same call.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct CallId {
    pub context: u64,
    pub series: u64,
    pub number: u64,
}

/// The arguments that an algorithm is chosen by. In a correct program they are the same on all ranks.
#[derive(Clone, Copy, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Shape {
    pub bytes: u64,
    pub operation: u32,
    /// A reduction's: is its operator commutative, and exact? An all-to-all's: is it in place?
    pub traits: u32,
}

/// What one rank gave to one call.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Claim {
    pub call: CallId,
    pub shape: Shape,
}

/// Calls of one series that follow each other and have one shape.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub first: Claim,
    pub calls: u64,
}

/// The peer whose transfer a call is waiting for at this moment.
#[derive(Default)]
pub struct Awaited(Cell<Option<Peer>>);

/// Something that knows about some of this rank's calls.
pub trait Witness {
    /// Its call that is waiting, and for whom.
    fn waiting(&self) -> Option<(Claim, Peer)>;
    /// Shows all the calls that it knows.
    fn recall(&self, visit: &mut dyn FnMut(Run));
}

/// One communicator's latest run in each series, and its blocking call.
pub struct Ledger {
    journal: Rc<Journal>,
    context: u64,
    /// What [`Call::bytes`] is to divide by.
    ranks: usize,
    runs: RefCell<Vec<Run>>,
    /// The series of the latest blocking call.
    blocking: Cell<usize>,
    pub awaited: Awaited,
}

/// All that one rank knows, about all its communicators.
#[derive(Default)]
pub struct Journal {
    witnesses: RefCell<Vec<Weak<dyn Witness>>>,
    /// Oldest first.
    ended: RefCell<VecDeque<Run>>,
    hook: OnceCell<Box<dyn Fn()>>,
}

impl Shape {
    #[inline]
    fn of(call: &Call, ranks: usize) -> Shape {
        let traits = match call.operands() {
            Some(it) => u32::from(it.op.is_commutative()) | u32::from(it.op.is_exact()) << 1,
            None => matches!(call, Call::Alltoall { send: None, .. }).into(),
        };
        Shape { bytes: call.bytes(ranks) as u64, operation: call.operation() as u32, traits }
    }
}

impl Run {
    pub fn of(claim: Claim) -> Run {
        Run { first: claim, calls: 1 }
    }

    /// The call that would follow it.
    #[inline]
    pub fn end(&self) -> CallId {
        CallId { number: self.first.call.number + self.calls, ..self.first.call }
    }

    #[inline]
    fn last(&self) -> Claim {
        Claim { call: CallId { number: self.end().number - 1, ..self.first.call }, ..self.first }
    }
}

impl Awaited {
    /// The groups of an intercommunicator may be right to give different counts, and no choice
    /// of theirs changes the messages between them. So a rank of the other group is not noted.
    #[inline]
    pub fn note(&self, communicator: &Communicator, rank: Option<usize>) {
        let rank = rank.filter(|_| communicator.remote.is_none());
        self.0.set(rank.map(|rank| communicator.members.peer(rank)));
    }

    pub fn peer(&self) -> Option<Peer> {
        self.0.get()
    }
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

    /// Counts a call that is beginning.
    #[inline]
    pub fn record(&self, call: &Call, style: Style) -> Claim {
        let series = match style {
            Style::Nonblocking => 0,
            Style::Persistent => 1,
            Style::Blocking => {
                self.blocking.set(BLOCKING_SERIES + call.operation() as usize);
                self.blocking.get()
            }
        };
        let (shape, mut runs) = (Shape::of(call, self.ranks), self.runs.borrow_mut());
        if runs.get(series).is_none_or(|run| run.first.shape != shape) {
            self.begin_run(&mut runs, series, shape);
        }
        runs[series].calls += 1;
        let claim = runs[series].last();
        drop(runs);
        if claim.call.number.is_multiple_of(CALLS_PER_HOOK) {
            self.journal.hook.get().inspect(|hook| hook());
        }
        claim
    }

    #[inline(never)]
    fn begin_run(&self, runs: &mut Vec<Run>, series: usize, shape: Shape) {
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
