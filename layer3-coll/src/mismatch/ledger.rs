//! What this rank's collective calls were given, and whom they wait for.
//!
//! A rank may be far past a call when it is asked about it. Loops repeat a call, so what is kept is
//! each run of like calls: a call that continues a run costs a comparison and an addition.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glass_btl::Peer;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::journal::Journal;
use crate::{Call, Communicator, Style};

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

/// One communicator's latest run in each series, and its blocking call.
pub struct Ledger {
    pub(super) journal: Rc<Journal>,
    pub(super) context: u64,
    /// What [`Call::bytes`] is to divide by.
    pub(super) ranks: usize,
    pub(super) runs: RefCell<Vec<Run>>,
    /// The series of the latest blocking call.
    pub(super) blocking: Cell<usize>,
    pub awaited: Awaited,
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
    pub fn last(&self) -> Claim {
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
}
