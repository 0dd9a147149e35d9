//! The program's sends and receives, from their start until it learns that they are over.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glass_btl::{Event, Peer};
use glass_pml::{Buffer, Request};
use glass_report::diagnosis::{End, Place, Statement};

use super::{memory, mistake};
use crate::services::diagnose::tell;

#[derive(Default)]
pub struct Transfers {
    under_way: RefCell<HashMap<Request, Transfer>>,
    /// The ends of their buffers, by start. A correct program's receives never overlap.
    receiving: RefCell<Ranges>,
    sending: RefCell<Ranges>,
    /// Receives that no message has matched, by their requests' numbers.
    unmatched: RefCell<HashMap<u64, End>>,
    /// The latest match of a receive that was not yet listed, with the message's sender and number.
    early_match: Cell<Option<(u64, Peer, u32)>>,
    /// The receiver and the number of the latest message that the PML began.
    latest_send: Cell<Option<(Peer, u32)>>,
}

type Ranges = BTreeMap<(usize, u64), (usize, Request)>;

struct Transfer {
    place: Place,
    start: Option<usize>,
    /// For a send, its receiver and number.
    message: Option<(Peer, u32)>,
    /// For a send that outlives its call, its buffer and a digest of what that held.
    contents: Option<(Buffer, u64)>,
}

impl Transfers {
    pub fn on_event(&self, event: &Event) {
        match *event {
            Event::Send { to, sequence, .. } => self.latest_send.set(Some((to, sequence))),
            Event::Matched { receive, from, sequence, .. } => self.matched(receive, from, sequence),
            _ => {}
        }
    }

    fn matched(&self, receive: u64, from: Peer, sequence: u32) {
        match self.unmatched.borrow_mut().remove(&receive) {
            Some(end) => tell(&Statement::Received { from: from.0, sequence, end }),
            None => self.early_match.set(Some((receive, from, sequence))),
        }
    }

    /// Before a send or a receive starts: is its memory there, and free for it?
    pub fn check_buffer(&self, buffer: &Buffer, is_receive: bool, place: &Place) {
        let Some(range) = memory::range_of(buffer) else { return };
        memory::check_length(&range, || place.clone());
        let other = overlapping(&self.receiving.borrow(), &range)
            .or_else(|| overlapping(&self.sending.borrow(), &range).filter(|_| is_receive));
        if let Some(transfer) =
            other.and_then(|it| Some(self.under_way.borrow().get(&it)?.place.clone()))
        {
            let what = "two transfers under way use the same memory, and one of them writes to it. \
                        Wait for the first, or give each a buffer of its own";
            mistake(what, vec![transfer, place.clone()]);
        }
    }

    pub fn sent(&self, request: Request, data: &Buffer, end: End, outlives_its_call: bool) {
        let (message, place) = (self.latest_send.take(), end.place.clone());
        if let Some((to, sequence)) = message {
            tell(&Statement::Sent { to: to.0, sequence, end });
        }
        if outlives_its_call && request != Request::DONE {
            let contents = Some((data.clone(), memory::digest(data)));
            let start = list(&self.sending, data, request);
            self.under_way
                .borrow_mut()
                .insert(request, Transfer { place, start, message, contents });
        }
    }

    pub fn posted(&self, request: Request, into: &Buffer, end: End) {
        let (place, start) = (end.place.clone(), list(&self.receiving, into, request));
        let transfer = Transfer { place, start, message: None, contents: None };
        self.under_way.borrow_mut().insert(request, transfer);
        self.unmatched.borrow_mut().insert(request.number(), end);
        if let Some((receive, from, sequence)) = self.early_match.take() {
            self.matched(receive, from, sequence);
        }
    }

    /// From now on, the buffer may be the program's again.
    pub fn completed(&self, request: Request, was_cancelled: bool) {
        self.unmatched.borrow_mut().remove(&request.number());
        let Some(Transfer { place, message, contents, .. }) = self.remove(request) else { return };
        if let Some((to, sequence)) = message.filter(|_| was_cancelled) {
            tell(&Statement::Cancelled { to: to.0, sequence });
        }
        if contents.is_some_and(|(buffer, digest)| memory::digest(&buffer) != digest) {
            let what =
                "a send's buffer was changed before the send had completed. Call MPI_Wait first";
            mistake(what, vec![place]);
        }
    }

    /// Stops watching a request's buffer.
    pub fn forget(&self, request: Request) {
        if let Some(transfer) = self.remove(request) {
            let transfer = Transfer { start: None, contents: None, ..transfer };
            self.under_way.borrow_mut().insert(request, transfer);
        }
    }

    pub fn forget_all(&self) {
        let requests = Vec::from_iter(self.under_way.borrow().keys().copied());
        requests.into_iter().for_each(|request| self.forget(request));
    }

    fn remove(&self, request: Request) -> Option<Transfer> {
        let transfer = self.under_way.borrow_mut().remove(&request)?;
        for ranges in [&self.receiving, &self.sending] {
            transfer.start.map(|start| ranges.borrow_mut().remove(&(start, request.number())));
        }
        Some(transfer)
    }
}

fn list(ranges: &RefCell<Ranges>, buffer: &Buffer, request: Request) -> Option<usize> {
    let Range { start, end } = memory::range_of(buffer)?;
    ranges.borrow_mut().insert((start, request.number()), (end, request));
    Some(start)
}

/// It looks only at the nearest range, which is enough unless those listed overlap each other.
fn overlapping(ranges: &Ranges, range: &Range<usize>) -> Option<Request> {
    let (_, &(end, request)) = ranges.range(..(range.end, 0)).next_back()?;
    (end > range.start).then_some(request)
}
