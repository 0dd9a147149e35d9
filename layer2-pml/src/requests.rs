//! The table of sends and receives that have been started.

use std::task::{Poll, Waker};

use slab::Slab;

use crate::{Request, Status};

struct Record<T> {
    request: Request,
    transfer: T,
    outcome: Option<Status>,
    waker: Option<Waker>,
    detached: bool,
}

/// Requests by number, each with the PML's own state `T`.
///
/// A number is a slot in the low half and a serial in the high half. Numbers travel in headers and
/// may come back late or damaged; the serial keeps them from reaching the slot's next tenant.
pub(crate) struct Requests<T> {
    records: Slab<Record<T>>,
    serial: u32,
}

impl<T> Requests<T> {
    pub fn new() -> Requests<T> {
        Requests { records: Slab::new(), serial: 0 }
    }

    #[inline]
    pub fn start(&mut self, transfer: T) -> Request {
        self.serial = self.serial.wrapping_add(1);
        let request = Request(u64::from(self.serial) << 32 | self.records.vacant_key() as u64);
        self.records.insert(Record {
            request,
            transfer,
            outcome: None,
            waker: None,
            detached: false,
        });
        request
    }

    #[inline]
    fn record(&mut self, request: Request) -> Option<&mut Record<T>> {
        self.records.get_mut(slot(request)).filter(|record| record.request == request)
    }

    /// The state of a request that has not completed.
    #[inline]
    pub fn active(&mut self, request: Request) -> Option<&mut T> {
        let record = self.record(request)?;
        record.outcome.is_none().then_some(&mut record.transfer)
    }

    #[inline]
    pub fn complete(&mut self, request: Request, status: Status) {
        let Some(record) = self.record(request) else { return };
        record.outcome = Some(status);
        if let Some(waker) = record.waker.take() {
            waker.wake();
        }
        if record.detached {
            self.records.remove(slot(request));
        }
    }

    #[inline]
    pub fn peek(&mut self, request: Request) -> Option<Status> {
        match request {
            Request::DONE => Some(Status::default()),
            _ => self.record(request)?.outcome,
        }
    }

    #[inline]
    pub fn test(&mut self, request: Request) -> Option<Status> {
        let status = self.peek(request)?;
        self.records.try_remove(slot(request));
        Some(status)
    }

    #[inline]
    pub fn poll(&mut self, request: Request, waker: &Waker) -> Poll<Status> {
        if let Some(status) = self.test(request) {
            return Poll::Ready(status);
        }
        if let Some(record) = self.record(request)
            && !record.waker.as_ref().is_some_and(|known| known.will_wake(waker))
        {
            record.waker = Some(waker.clone());
        }
        Poll::Pending
    }

    pub fn detach(&mut self, request: Request) {
        if self.test(request).is_none()
            && let Some(record) = self.record(request)
        {
            record.detached = true;
        }
    }
}

#[inline]
fn slot(request: Request) -> usize {
    request.0 as u32 as usize
}
