//! A PML that wraps the real one. It makes the program's standard sends synchronous, and shows the
//! checker each of its transfers. The library's own messages pass untouched.

use std::rc::Rc;
use std::task::{Poll, Waker};

use glass_btl::{Btl, Peer, Result, Sleep, is_collective_context};
use glass_pml::{
    Backlog, Buffer, Envelope, Message, Mode, Pattern, Pml, Request, Route, Status, Traffic,
};
use glass_report::diagnosis::End;

use super::Checker;
use super::requests::Made;
use super::signature::elements_named;
use crate::abi::*;
use crate::services::diagnose::{Communicators, place_of};
use crate::services::observe::{Entry, Kind, with_current};

pub struct Strict {
    pub real: Box<dyn Pml>,
    pub checker: Rc<Checker>,
}

/// A transfer that the program itself asked for.
struct UserTransfer {
    end: End,
    outlives_its_call: bool,
}

impl Strict {
    /// `context` is `None` for a message that a probe has set aside. `side` is what the call would
    /// name this transfer's datatype if it had two.
    fn asked(&self, context: Option<u64>, buffer: &Buffer, side: &str) -> Option<UserTransfer> {
        if context.is_some_and(is_collective_context) {
            return None;
        }
        let rank = self.checker.rank.get()?.upgrade()?;
        let asked = |entry: &Entry| {
            let has = |name| entry.argument(name).is_some();
            let is_start = entry.name().starts_with("MPI_Start");
            let is_the_calls_own = match context {
                None => entry.name().to_ascii_lowercase().contains("mrecv"),
                Some(context) if is_start => Communicators::of(&rank).find(context).is_some(),
                Some(context) => {
                    let comm = rank.communicators.peek(MPI_Comm(entry.argument("comm")?))?;
                    comm.context == context && (has("dest") || has("source"))
                }
            };
            is_the_calls_own.then(|| {
                // The call that made a persistent request is the one that describes the transfer.
                let started = self.checker.starting.get().filter(|_| is_start);
                let made = started.and_then(|it| self.checker.requests.borrow().get(&it).cloned());
                let Made { place, elements } = made.unwrap_or_else(|| Made {
                    place: place_of(entry, &rank),
                    elements: elements_named(
                        &rank,
                        entry.argument(side).or(entry.argument("datatype")),
                    ),
                });
                UserTransfer {
                    end: End { place, bytes: buffer.len() as u64, elements },
                    outlives_its_call: entry
                        .arguments()
                        .any(|argument| argument.1 == Kind::Requests),
                }
            })
        };
        with_current(asked).flatten()
    }

    fn receive(
        &self,
        context: Option<u64>,
        into: &Buffer,
        start: impl FnOnce() -> Request,
    ) -> Request {
        let Some(UserTransfer { end, outlives_its_call }) = self.asked(context, into, "recvtype")
        else {
            return start();
        };
        let Checker { transfers, flights, .. } = &*self.checker;
        flights.check_free(into, true, &end.place);
        let request = start();
        // Only ob1 and ofi are known to announce a match before they write to the buffer.
        let me = || Some(self.checker.rank.get()?.upgrade()?.progress.runtime().modex.me());
        let is_ofi =
            || me().and_then(|me| self.real.route(me)).is_some_and(|it| it.btls == ["ofi"]);
        let is_guarded = outlives_its_call && (self.real.name() == "ob1" || is_ofi());
        transfers.posted(flights, request, into, end, is_guarded);
        transfers.note_landings(flights, &*self.real);
        request
    }

    fn seen(&self, request: Request, status: Status) -> Status {
        self.checker.transfers.completed(&self.checker.flights, request, status.cancelled);
        status
    }
}

// A method left to its default would hide the real one.
#[deny(clippy::missing_trait_methods)]
impl Pml for Strict {
    // ANCHOR: isend
    fn isend(&self, to: Peer, envelope: Envelope, data: &Buffer, mode: Mode) -> Request {
        let Some(asked) = self.asked(Some(envelope.context), data, "sendtype") else {
            return self.real.isend(to, envelope, data, mode);
        };
        let Checker { transfers, flights, sends_wait, .. } = &*self.checker;
        flights.check_free(data, false, &asked.end.place);
        // A buffered send is a copy of ours, and the program was promised that it need not wait.
        let is_buffered = data.is_scratch() && !asked.end.place.function.contains("replace");
        let mode = if is_buffered || !sends_wait { mode } else { Mode::Synchronous };
        let request = self.real.isend(to, envelope, data, mode);
        transfers.sent(flights, request, data, asked.end, asked.outlives_its_call);
        request
    }
    // ANCHOR_END: isend

    fn irecv(&self, pattern: Pattern, into: &Buffer) -> Request {
        self.receive(Some(pattern.context), into, || self.real.irecv(pattern, into))
    }

    fn imrecv(&self, message: Message, into: &Buffer) -> Request {
        self.receive(None, into, || self.real.imrecv(message, into))
    }

    fn test(&self, request: Request) -> Option<Status> {
        self.real.test(request).map(|status| self.seen(request, status))
    }

    fn peek(&self, request: Request) -> Option<Status> {
        self.real.peek(request).map(|status| self.seen(request, status))
    }

    fn poll(&self, request: Request, waker: &Waker) -> Poll<Status> {
        self.real.poll(request, waker).map(|status| self.seen(request, status))
    }

    fn detach(&self, request: Request) {
        self.checker.transfers.forget(&self.checker.flights, request);
        self.real.detach(request);
    }

    fn progress(&self) -> Result<bool> {
        let moved = self.real.progress();
        self.checker.transfers.note_landings(&self.checker.flights, &*self.real);
        moved
    }

    fn name(&self) -> &'static str {
        self.real.name()
    }

    fn cancel(&self, request: Request) {
        self.real.cancel(request);
    }

    fn probe(&self, pattern: Pattern) -> Option<Status> {
        self.real.probe(pattern)
    }

    fn mprobe(&self, pattern: Pattern) -> Option<(Message, Status)> {
        self.real.mprobe(pattern)
    }

    fn scratch(&self, len: usize) -> Option<Buffer> {
        self.real.scratch(len)
    }

    fn is_flooded(&self) -> bool {
        self.real.is_flooded()
    }

    fn take_over(&self) -> bool {
        self.real.take_over()
    }

    fn arm(&self, sleep: &mut Sleep) -> Result<()> {
        self.real.arm(sleep)
    }

    fn disarm(&self) {
        self.real.disarm();
    }

    fn shares_memory_with(&self, peer: Peer) -> bool {
        self.real.shares_memory_with(peer)
    }

    fn wake(&self, peer: Peer) {
        self.real.wake(peer);
    }

    fn wrap_btls(&self, wrap: &dyn Fn(Box<dyn Btl>) -> Box<dyn Btl>) {
        self.real.wrap_btls(wrap);
    }

    fn traffic(&self) -> Option<Traffic> {
        self.real.traffic()
    }

    fn backlog(&self) -> Option<Backlog> {
        self.real.backlog()
    }

    fn route(&self, peer: Peer) -> Option<Route> {
        self.real.route(peer)
    }
}
