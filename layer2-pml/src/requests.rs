//! The table of sends and receives that have been started.

use std::task::{Poll, Waker};

use crate::{Request, Status};

struct Record<T> {
    /// [`Request::DONE`] while the slot is vacant.
    request: Request,
    /// There until the request completes, and then `status` is valid.
    transfer: Option<T>,
    status: Status,
    waker: Option<Waker>,
    detached: bool,
    /// While the slot is vacant, the one that fell vacant before it.
    next_vacant: Option<u32>,
}

/// Requests by number, each with the PML's own state `T`. Records are reused in place.
///
/// A number is a slot in the low half and a serial in the high half. Numbers travel in headers and
/// may come back late or damaged; the serial keeps them from reaching the slot's next tenant.
pub(crate) struct Requests<T> {
    records: Vec<Record<T>>,
    /// The slot that fell vacant last.
    vacant: Option<u32>,
    serial: u32,
}

impl<T> Requests<T> {
    pub fn new() -> Requests<T> {
        Requests { records: Vec::new(), vacant: None, serial: 0 }
    }

    #[inline]
    pub fn start(&mut self, transfer: T) -> Request {
        let slot = self.vacant.unwrap_or_else(|| self.grow());
        self.serial = self.serial.wrapping_add(1);
        let record = &mut self.records[slot as usize];
        self.vacant = record.next_vacant;
        record.request = Request(u64::from(self.serial) << 32 | u64::from(slot));
        // A vacant record has nothing to drop.
        std::mem::forget(record.transfer.replace(transfer));
        record.detached = false;
        record.request
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        let (transfer, status, waker, detached, next_vacant) = Default::default();
        self.records.push(Record {
            request: Request::DONE,
            transfer,
            status,
            waker,
            detached,
            next_vacant,
        });
        self.records.len() as u32 - 1
    }

    #[inline]
    fn record(&mut self, request: Request) -> Option<&mut Record<T>> {
        self.records.get_mut(slot(request)).filter(|record| record.request == request)
    }

    /// The state of a request that has not completed.
    #[inline]
    pub fn active(&mut self, request: Request) -> Option<&mut T> {
        self.record(request)?.transfer.as_mut()
    }

    #[inline]
    pub fn complete(&mut self, request: Request, status: Status) {
        let Some(record) = self.record(request) else { return };
        (record.transfer, record.status) = (None, status);
        if record.waker.is_some() || record.detached {
            self.tell_owner(request);
        }
    }

    #[inline(never)]
    fn tell_owner(&mut self, request: Request) {
        let record = &mut self.records[slot(request)];
        record.waker.take().into_iter().for_each(Waker::wake);
        if record.detached {
            self.free(request);
        }
    }

    #[inline]
    fn free(&mut self, request: Request) -> Status {
        let record = &mut self.records[slot(request)];
        record.next_vacant = self.vacant.replace(slot(request) as u32);
        record.request = Request::DONE;
        record.status
    }

    #[inline]
    pub fn peek(&mut self, request: Request) -> Option<Status> {
        match self.record(request) {
            Some(record) => record.transfer.is_none().then_some(record.status),
            None => (request == Request::DONE).then(Status::default),
        }
    }

    #[inline]
    pub fn test(&mut self, request: Request) -> Option<Status> {
        match self.record(request) {
            Some(Record { transfer: Some(_), .. }) => None,
            Some(_) => Some(self.free(request)),
            None => (request == Request::DONE).then(Status::default),
        }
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

    pub fn all_active(&self) -> impl Iterator<Item = (Request, &T)> {
        self.records.iter().filter_map(|record| Some((record.request, record.transfer.as_ref()?)))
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
