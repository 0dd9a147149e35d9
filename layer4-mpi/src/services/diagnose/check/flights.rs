//! Buffers in flight: lent to the library by a call whose operation the program has yet to complete.
//!
//! The program may not change them, nor read one that the library writes, nor lend the same memory
//! twice unless both operations only read it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use glass_pml::Buffer;
use glass_report::check::Rule;
use glass_report::diagnosis::Place;

use super::watchpoint::Watchpoints;
use super::{memory, mistake};

/// Overlaps are looked for in so many runs of a buffer with gaps.
const MOST_RUNS: usize = 64;
/// Changes are looked for in so many bytes of a buffer that the library writes. Receives are often
/// far longer than their messages.
const MOST_RECEIVED: usize = 16 << 10;
/// Each call may digest so many bytes in its patrol. A flight costs at least `LEAST_COST`.
const CREDIT_PER_CALL: usize = 1 << 10;
const LEAST_COST: usize = 1 << 9;

#[derive(Clone, Copy)]
pub enum Kind {
    Message,
    Collective,
    OneSided,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FlightId(u64);

#[derive(Default)]
pub struct Flights {
    all: RefCell<BTreeMap<FlightId, Flight>>,
    latest: Cell<FlightId>,
    /// The ends of their runs, by start: of those that are read, and of those that are written.
    runs: [RefCell<BTreeMap<(usize, FlightId), usize>>; 2],
    /// How far the patrol has got, and how many bytes it may still digest.
    patrolled: Cell<FlightId>,
    credit: Cell<usize>,
    watchpoints: Watchpoints,
}

struct Flight {
    kind: Kind,
    place: Place,
    loans: Vec<Loan>,
}

struct Loan {
    /// The part that is digested.
    buffer: Buffer,
    is_written: bool,
    runs: Vec<Range<usize>>,
    /// `None` while a change would not be the program's.
    digest: Option<u64>,
}

impl Kind {
    pub fn section(self) -> &'static str {
        match self {
            Kind::Message => "3.7.2",
            Kind::Collective => "6.12",
            Kind::OneSided => "12.3",
        }
    }
}

impl Flights {
    /// Before an operation starts: is its memory there, and free for it?
    pub fn check_free(&self, buffer: &Buffer, is_written: bool, place: &Place) {
        memory::range_of(buffer).inspect(|range| memory::check_length(range, || place.clone()));
        // It looks only at the nearest run, which is enough unless those listed overlap each other.
        let overlapping = |written: bool, run: &Range<usize>| {
            let runs = self.runs[usize::from(written)].borrow();
            let (&(_, id), &end) = runs.range(..(run.end, FlightId(0))).next_back()?;
            (end > run.start).then_some(id)
        };
        let other = buffer.runs().take(MOST_RUNS).find_map(|run| {
            overlapping(true, &run).or_else(|| overlapping(false, &run).filter(|_| is_written))
        });
        let Some(Flight { kind, place: first, .. }) = other.and_then(|id| self.remove(id)) else {
            return;
        };
        if first.function.starts_with("MPI_Sendrecv") && first.call == place.call {
            let what = "sendbuf and recvbuf overlap. Use MPI_Sendrecv_replace, or two buffers";
            mistake(Rule::InFlight, "3.2.7", what, vec![first]);
        } else {
            let what = "two transfers under way use the same memory, and one of them writes to it. \
                        Complete the first, or give each a buffer of its own";
            mistake(Rule::InFlight, kind.section(), what, vec![first, place.clone()]);
        }
    }

    /// Each buffer comes with whether it is written. Unless the flight `is_guarded`, only overlaps count.
    pub fn begin(
        &self,
        kind: Kind,
        place: Place,
        buffers: &[(Buffer, bool)],
        is_guarded: bool,
    ) -> FlightId {
        self.latest.update(|FlightId(number)| FlightId(number + 1));
        let (id, mut loans) = (self.latest.get(), Vec::new());
        for &(ref buffer, is_written) in buffers.iter().filter(|it| !it.0.is_empty()) {
            let runs = Vec::from_iter(buffer.runs().take(MOST_RUNS));
            let mut listed = self.runs[usize::from(is_written)].borrow_mut();
            listed.extend(runs.iter().map(|run| ((run.start, id), run.end)));
            let len = if is_written { buffer.len().min(MOST_RECEIVED) } else { buffer.len() };
            let mut loan = Loan { buffer: buffer.slice(0..len), is_written, runs, digest: None };
            if is_guarded {
                loan.digest = loan.look();
                // Enough for the patrol to look once more, soon.
                self.credit.update(|credit| credit.saturating_add(len.max(LEAST_COST)));
                if !buffer.is_scratch() {
                    self.watchpoints.set(id, &loan.runs[0], is_written, kind.section(), &place);
                }
            }
            loans.push(loan);
        }
        self.all.borrow_mut().insert(id, Flight { kind, place, loans });
        id
    }

    pub fn has(&self, id: FlightId) -> bool {
        self.all.borrow().contains_key(&id)
    }

    /// The library is about to write to the flight's buffers.
    pub fn library_writes(&self, id: FlightId) {
        self.all.borrow_mut().get_mut(&id).map(Flight::inspect);
        self.excuse(id);
    }

    /// It may have begun already.
    pub fn excuse(&self, id: FlightId) {
        self.each_written(id, |loan| loan.digest = None);
    }

    pub fn library_is_done(&self, id: FlightId) {
        self.each_written(id, |loan| loan.digest = loan.look());
    }

    fn each_written(&self, id: FlightId, change: impl FnMut(&mut Loan)) {
        if let Some(flight) = self.all.borrow_mut().get_mut(&id) {
            flight.loans.iter_mut().filter(|loan| loan.is_written).for_each(change);
        }
    }

    /// The program has completed the operation.
    pub fn end(&self, id: FlightId) {
        self.remove(id).as_mut().map(Flight::inspect);
    }

    pub fn forget(&self, id: FlightId) {
        self.remove(id);
    }

    pub fn forget_all(&self) {
        self.all.take();
        self.runs.iter().for_each(|runs| drop(runs.take()));
        self.watchpoints.clear(|_| true);
    }

    fn remove(&self, id: FlightId) -> Option<Flight> {
        let flight = self.all.borrow_mut().remove(&id)?;
        for loan in &flight.loans {
            let mut listed = self.runs[usize::from(loan.is_written)].borrow_mut();
            loan.runs.iter().for_each(|run| _ = listed.remove(&(run.start, id)));
        }
        self.watchpoints.clear(|watched| watched == id);
        Some(flight)
    }

    /// The program has had its turn. A changed buffer may end the job before its operation
    /// completes, so each call patrols a few flights, in turn.
    pub fn call_begins(&self) {
        self.collect_touches();
        let mut all = self.all.borrow_mut();
        let mut credit = self.credit.get().saturating_add(CREDIT_PER_CALL);
        for _ in 0..all.len() {
            let FlightId(last) = self.patrolled.get();
            let next = all.range(FlightId(last + 1)..).next().or(all.first_key_value());
            let Some((&id, flight)) = next else { break };
            let cost = flight.loans.iter().map(|loan| loan.buffer.len().max(LEAST_COST)).sum();
            let Some(left) = credit.checked_sub(cost) else { return self.credit.set(credit) };
            all.get_mut(&id).map(Flight::inspect);
            (credit, ()) = (left, self.patrolled.set(id));
        }
        self.credit.set(0);
    }

    pub fn call_ends(&self) {
        self.watchpoints.resume();
    }

    pub fn inspect_all(&self) {
        self.collect_touches();
        self.all.borrow_mut().values_mut().for_each(Flight::inspect);
    }

    /// A watchpoint has named the very line of a store, so the digest has nothing to add.
    fn collect_touches(&self) {
        let has_changed = |id| {
            let mut all = self.all.borrow_mut();
            let loans = all.get_mut(&id).into_iter().flat_map(|flight| &mut flight.loans);
            loans.filter(|loan| loan.has_changed()).map(|loan| loan.digest = None).count() > 0
        };
        self.watchpoints.pause(has_changed);
    }
}

impl Flight {
    fn inspect(&mut self) {
        let Some(loan) = self.loans.iter().find(|loan| loan.has_changed()) else { return };
        let what = match (self.kind, loan.is_written) {
            (Kind::Message, false) => {
                "a send's buffer was changed before the send had completed. Call MPI_Wait first"
            }
            (Kind::Message, true) => {
                "a receive's buffer was changed before the receive had completed. Call MPI_Wait first"
            }
            (Kind::Collective, _) => {
                "a collective's buffer was changed before the call had completed. Call MPI_Wait first"
            }
            (Kind::OneSided, _) => {
                "the buffer of a one-sided call was changed before the call had completed. End the \
                 epoch or flush first"
            }
        };
        mistake(Rule::InFlight, self.kind.section(), what, vec![self.place.clone()]);
        self.loans.iter_mut().for_each(|loan| loan.digest = None);
    }
}

impl Loan {
    /// `None` if the program has given the memory back to the system, or never had it.
    fn look(&self) -> Option<u64> {
        let ends = [self.runs.first(), self.runs.last()];
        let is_there = match memory::range_of(&self.buffer) {
            Some(range) => memory::is_mapped(&range),
            None => {
                ends.into_iter().flatten().all(|run| memory::is_mapped(&(run.start..run.start + 1)))
            }
        };
        is_there.then(|| memory::digest(&self.buffer))
    }

    fn has_changed(&self) -> bool {
        self.digest.is_some() && self.look() != self.digest
    }
}
