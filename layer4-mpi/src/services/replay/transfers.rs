//! The program's sends and receives: numbering them, forcing their matches, and reporting their ends.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use glass_btl::{Peer, is_collective_context};
use glass_pml::{Buffer, Envelope, Mode, Pattern, Pml, Request, Status};
use glass_report::replay::{Filter, Race, Step};

use super::script::call_name;
use super::{Replay, tell};

/// Up to this many open races are looked at before every step, and more only before a sleep.
const FEW: usize = 64;

#[derive(Default)]
pub struct Transfers {
    count: Cell<u64>,
    live: RefCell<HashMap<Request, Live>>,
    /// Those that the launcher must hear the end of, even if the program never waits for them.
    open_races: RefCell<HashSet<Request>>,
    /// For each context so far, whether it is that of a communicator of the program's.
    is_the_programs: RefCell<HashMap<u64, bool>>,
}

#[derive(Clone, Copy)]
struct Live {
    transfer: u64,
    is_receive: bool,
    has_ended: bool,
}

pub fn filter_of(Pattern { context, source, tag }: Pattern) -> Filter {
    Filter { context, source, tag }
}

impl Replay {
    /// The next transfer's number, unless the library itself is the one that communicates.
    fn number(&self, context: u64) -> Option<u64> {
        let has_handle = || {
            let Some(rank) = self.rank.get().and_then(|rank| rank.upgrade()) else { return false };
            let comms = rank.communicators.handles().into_iter();
            comms.filter_map(|it| rank.communicators.peek(it)).any(|it| it.context == context)
        };
        let Transfers { count, is_the_programs, .. } = &self.transfers;
        let is_counted = !is_collective_context(context)
            && *is_the_programs.borrow_mut().entry(context).or_insert_with(has_handle);
        is_counted.then(|| count.replace(count.get() + 1))
    }

    pub(super) fn transfer_of(&self, request: Request) -> Option<u64> {
        self.transfers.live.borrow().get(&request).map(|live| live.transfer)
    }

    fn keep(&self, request: Request, transfer: u64, is_receive: bool) -> Request {
        if request != Request::DONE {
            self.transfers
                .live
                .borrow_mut()
                .insert(request, Live { transfer, is_receive, has_ended: false });
        }
        request
    }

    pub(super) fn send(
        &self,
        real: &dyn Pml,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Request {
        let Envelope { context, source, tag } = envelope;
        let Some(transfer) = self.number(context) else {
            return real.isend(to, envelope, data, mode);
        };
        self.sweep_few(real);
        if self.wants_causes {
            let is_long = real.route(to).is_some_and(|route| data.len() > route.eager_limit);
            let is_synchronous = mode == Mode::Synchronous || is_long;
            tell(&Step::Send {
                transfer,
                to: to.0,
                context,
                envelope: (source, tag),
                is_synchronous,
            });
        }
        let request = match self.script.withholds(transfer) {
            true => never_matched(real, context),
            false => real.isend(to, envelope, data, mode),
        };
        self.keep(request, transfer, false)
    }

    pub(super) fn receive(&self, real: &dyn Pml, pattern: Pattern, into: &Buffer) -> Request {
        let Some(transfer) = self.number(pattern.context) else { return real.irecv(pattern, into) };
        let (is_race, mut forced, mut call) = (pattern.source.is_none(), None, "");
        if is_race {
            call = call_name();
            self.note_thread();
            forced = self
                .script
                .next(|race| match race {
                    Race::Receive { call: was, tag, source }
                        if was == call && tag == pattern.tag =>
                    {
                        Some(source)
                    }
                    _ => None,
                })
                .flatten();
        }
        self.sweep_few(real);
        if is_race || self.wants_causes {
            tell(&Step::Receive {
                transfer,
                call: call.into(),
                filter: filter_of(pattern),
                forced,
            });
        }
        let request = match self.script.withholds(transfer) {
            true => never_matched(real, pattern.context),
            false => real.irecv(Pattern { source: pattern.source.or(forced), ..pattern }, into),
        };
        if is_race {
            self.transfers.open_races.borrow_mut().insert(request);
        }
        self.keep(request, transfer, true)
    }

    /// A matched probe has taken a message, as a receive would have.
    pub(super) fn set_aside(&self, pattern: Pattern, status: Status) {
        if let Some(transfer) = self.number(pattern.context).filter(|_| self.wants_causes) {
            let (filter, found) = (filter_of(pattern), Some((status.source, status.tag)));
            tell(&Step::Receive { transfer, call: String::new(), filter, forced: None });
            tell(&Step::Ended { transfer, found, is_cancelled: false });
        }
    }

    pub(super) fn cancel(&self, real: &dyn Pml, request: Request) {
        // The library's own cancelling, as in `MPI_Finalize`, is no race of the program's.
        let transfer = self.transfer_of(request).filter(|_| call_name() == "MPI_Cancel");
        let Some(transfer) = transfer else { return real.cancel(request) };
        let forced = self.script.next(|race| match race {
            Race::Cancel { transfer: was, succeeded } if was == transfer => Some(succeeded),
            _ => None,
        });
        tell(&Step::Cancel { transfer });
        self.transfers.live.borrow_mut().entry(request).and_modify(|live| live.has_ended = false);
        self.transfers.open_races.borrow_mut().insert(request);
        if forced != Some(Some(false)) {
            real.cancel(request);
        }
    }

    /// The library has seen that `request` is over.
    pub(super) fn ended(&self, request: Request, status: Status) {
        let mut live = self.transfers.live.borrow_mut();
        let Some(live) = live.get_mut(&request).filter(|live| !live.has_ended) else { return };
        live.has_ended = true;
        if self.transfers.open_races.borrow_mut().remove(&request) || self.wants_causes {
            let found =
                (live.is_receive && !status.cancelled).then_some((status.source, status.tag));
            tell(&Step::Ended { transfer: live.transfer, found, is_cancelled: status.cancelled });
        }
    }

    /// Nobody will name `request` again. If it `was_seen` to end, what follows may depend on it.
    pub(super) fn forget(&self, request: Request, was_seen: bool) {
        self.transfers.open_races.borrow_mut().remove(&request);
        let live = self.transfers.live.borrow_mut().remove(&request);
        if let Some(Live { transfer, .. }) = live.filter(|_| was_seen && self.wants_causes) {
            tell(&Step::Seen { transfer });
        }
    }

    /// Reports the races that have ended unseen: the rank may crash or hang before it waits for them.
    pub(super) fn sweep(&self, real: &dyn Pml) {
        let open = Vec::from_iter(self.transfers.open_races.borrow().iter().copied());
        for request in open {
            real.peek(request).inspect(|&status| self.ended(request, status));
        }
    }

    pub(super) fn sweep_few(&self, real: &dyn Pml) {
        if (1..=FEW).contains(&self.transfers.open_races.borrow().len()) {
            self.sweep(real);
        }
    }
}

/// A request that stays open until it is cancelled. No message has a negative tag in such a context.
fn never_matched(real: &dyn Pml, context: u64) -> Request {
    real.irecv(Pattern { context, source: None, tag: Some(i32::MIN) }, &Buffer::empty())
}
