//! The program's sends and receives, from their start until it learns that they are over.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use glass_btl::{Event, Peer};
use glass_pml::{Buffer, Pml, Request};
use glass_report::diagnosis::{End, Statement};

use super::flights::{FlightId, Flights, Kind};
use crate::services::diagnose::tell;

#[derive(Default)]
pub struct Transfers {
    under_way: RefCell<HashMap<Request, Transfer>>,
    /// Receives that no message has matched, by their requests' numbers.
    unmatched: RefCell<HashMap<u64, (End, Option<Guarded>)>>,
    /// Guarded receives that have matched, and whose data are still coming.
    landing: RefCell<Vec<Guarded>>,
    /// The latest match of a receive that was not yet listed, with the message's sender and number.
    early_match: Cell<Option<(u64, Peer, u32)>>,
    /// The receiver and the number of the latest message that the PML began.
    latest_send: Cell<Option<(Peer, u32)>>,
}

/// A receive whose buffer is watched for changes.
type Guarded = (Request, FlightId);

struct Transfer {
    flight: FlightId,
    /// For a send, its receiver and number.
    message: Option<(Peer, u32)>,
}

/// Only so many of the oldest landings are looked at in each step of progress.
const MOST_LANDINGS: usize = 64;

impl Transfers {
    pub fn on_event(&self, flights: &Flights, event: &Event) {
        match *event {
            Event::Send { to, sequence, .. } => self.latest_send.set(Some((to, sequence))),
            Event::Matched { receive, from, sequence, .. } => {
                self.matched(flights, receive, from, sequence)
            }
            _ => {}
        }
    }

    fn matched(&self, flights: &Flights, receive: u64, from: Peer, sequence: u32) {
        let Some((end, guarded)) = self.unmatched.borrow_mut().remove(&receive) else {
            return self.early_match.set(Some((receive, from, sequence)));
        };
        tell(&Statement::Received { from: from.0, sequence, end });
        if let Some((request, flight)) = guarded {
            flights.library_writes(flight);
            let mut landing = self.landing.borrow_mut();
            if landing.len() < MOST_LANDINGS {
                landing.push((request, flight));
            }
        }
    }

    /// Once a receive has its data, any change to its buffer is the program's again.
    pub fn note_landings(&self, flights: &Flights, pml: &dyn Pml) {
        self.landing.borrow_mut().retain(|&(request, flight)| {
            let is_over = !flights.has(flight) || pml.peek(request).is_some();
            if is_over {
                flights.library_is_done(flight);
            }
            !is_over
        });
    }

    /// Only a send that `outlives` its call can be changed, but `MPI_Sendrecv` can overlap any.
    pub fn sent(
        &self,
        flights: &Flights,
        request: Request,
        data: &Buffer,
        end: End,
        outlives: bool,
    ) {
        let (message, place) = (self.latest_send.take(), end.place.clone());
        if let Some((to, sequence)) = message {
            tell(&Statement::Sent { to: to.0, sequence, end });
        }
        if request != Request::DONE {
            let flight = flights.begin(Kind::Message, place, &[(data.clone(), false)], outlives);
            self.under_way.borrow_mut().insert(request, Transfer { flight, message });
        }
    }

    /// A receive `is_guarded` if changes to its buffer can be told from the library's.
    pub fn posted(
        &self,
        flights: &Flights,
        request: Request,
        into: &Buffer,
        end: End,
        is_guarded: bool,
    ) {
        let buffers = [(into.clone(), true)];
        let flight = flights.begin(Kind::Message, end.place.clone(), &buffers, is_guarded);
        self.under_way.borrow_mut().insert(request, Transfer { flight, message: None });
        let guarded = is_guarded.then_some((request, flight));
        self.unmatched.borrow_mut().insert(request.number(), (end, guarded));
        if let Some((receive, from, sequence)) = self.early_match.take() {
            if receive == request.number() {
                // Another rank may be writing to the buffer already.
                flights.excuse(flight);
            }
            self.matched(flights, receive, from, sequence);
        }
    }

    /// From now on, the buffer may be the program's again.
    pub fn completed(&self, flights: &Flights, request: Request, was_cancelled: bool) {
        self.unmatched.borrow_mut().remove(&request.number());
        let Some(transfer) = self.under_way.borrow_mut().remove(&request) else { return };
        if let Some((to, sequence)) = transfer.message.filter(|_| was_cancelled) {
            tell(&Statement::Cancelled { to: to.0, sequence });
        }
        flights.end(transfer.flight);
    }

    /// Stops watching a request's buffer.
    pub fn forget(&self, flights: &Flights, request: Request) {
        self.under_way.borrow().get(&request).inspect(|transfer| flights.forget(transfer.flight));
    }
}
