//! `cm`, the PML for networks that match messages themselves.
//!
//! It keeps the table of requests, and hands everything else to one [`Mtl`]. Ours are `ofi`, for
//! libfabric, and [`SoftMtl`], which needs no such network.

mod component;
mod mtl;
#[cfg(not(target_family = "wasm"))]
mod ofi;
mod soft;

use std::cell::{OnceCell, RefCell};
use std::task::{Poll, Waker};

use glass_btl::{Btl, Error, Peer, Result, Sleep};

pub(crate) use self::component::{info, open_mtl, report_unused_mtl};
pub use self::mtl::{Mtl, Ticket};
#[cfg(not(target_family = "wasm"))]
pub use self::ofi::{Provider, ofi_providers};
pub use self::soft::SoftMtl;
use crate::requests::Requests;
use crate::{
    Backlog, Buffer, Envelope, Message, Mode, Pattern, Pml, Request, Route, Status, Traffic,
};

/// The `cm` PML.
pub struct Cm {
    mtl: RefCell<Box<dyn Mtl>>,
    requests: RefCell<Requests<()>>,
    failure: OnceCell<Error>,
}

impl Cm {
    /// A PML with no requests.
    pub fn new(mtl: Box<dyn Mtl>) -> Cm {
        Cm { mtl: RefCell::new(mtl), requests: Requests::new().into(), failure: OnceCell::new() }
    }

    /// Calls the MTL. After a failure it is left alone, and [`Pml::progress`] tells why.
    fn ask<T: Default>(&self, call: impl FnOnce(&mut dyn Mtl) -> Result<T>) -> T {
        if self.failure.get().is_some() {
            return T::default();
        }
        call(&mut **self.mtl.borrow_mut()).unwrap_or_else(|failure| {
            self.failure.get_or_init(|| failure);
            T::default()
        })
    }

    fn unless_failed<T>(&self, answer: T) -> Result<T> {
        self.failure.get().cloned().map_or(Ok(answer), Err)
    }

    fn start(&self, call: impl FnOnce(&mut dyn Mtl, Ticket) -> Result<()>) -> Request {
        let request = self.requests.borrow_mut().start(());
        self.ask(|mtl| call(mtl, Ticket(request.0)));
        request
    }
}

impl Pml for Cm {
    // ANCHOR: thin
    fn isend(&self, to: Peer, envelope: Envelope, data: &Buffer, mode: Mode) -> Request {
        self.start(|mtl, ticket| mtl.isend(ticket, to, envelope, data, mode))
    }

    fn irecv(&self, pattern: Pattern, into: &Buffer) -> Request {
        self.start(|mtl, ticket| mtl.irecv(ticket, pattern, into))
    }

    fn progress(&self) -> Result<bool> {
        let mut completed = false;
        let mut complete = |ticket: Ticket, status| {
            self.requests.borrow_mut().complete(Request(ticket.0), status);
            completed = true;
        };
        let moved = self.ask(|mtl| mtl.progress(&mut complete));
        self.unless_failed(moved || completed)
    }
    // ANCHOR_END: thin

    fn test(&self, request: Request) -> Option<Status> {
        self.requests.borrow_mut().test(request)
    }

    fn name(&self) -> &'static str {
        "cm"
    }

    fn peek(&self, request: Request) -> Option<Status> {
        self.requests.borrow_mut().peek(request)
    }

    fn poll(&self, request: Request, waker: &Waker) -> Poll<Status> {
        self.requests.borrow_mut().poll(request, waker)
    }

    fn detach(&self, request: Request) {
        self.requests.borrow_mut().detach(request);
    }

    fn cancel(&self, request: Request) {
        if self.requests.borrow_mut().active(request).is_some() {
            self.ask(|mtl| mtl.cancel(Ticket(request.0)));
        }
    }

    fn probe(&self, pattern: Pattern) -> Option<Status> {
        self.ask(|mtl| mtl.probe(pattern))
    }

    fn mprobe(&self, pattern: Pattern) -> Option<(Message, Status)> {
        let (claim, status) = self.ask(|mtl| mtl.mprobe(pattern))?;
        Some((Message(claim as usize), status))
    }

    fn imrecv(&self, message: Message, into: &Buffer) -> Request {
        self.start(|mtl, ticket| mtl.imrecv(ticket, message.0 as u64, into))
    }

    fn arm(&self, sleep: &mut Sleep) -> Result<()> {
        self.ask(|mtl| mtl.arm(sleep));
        self.unless_failed(())
    }

    fn disarm(&self) {
        self.mtl.borrow_mut().disarm();
    }

    fn shares_memory_with(&self, peer: Peer) -> bool {
        self.mtl.borrow_mut().shares_memory_with(peer)
    }

    fn wake(&self, peer: Peer) {
        self.ask(|mtl| mtl.wake(peer));
    }

    fn wrap_btls(&self, wrap: &dyn Fn(Box<dyn Btl>) -> Box<dyn Btl>) {
        self.mtl.borrow_mut().wrap_btls(wrap);
    }

    fn traffic(&self) -> Option<Traffic> {
        self.mtl.borrow().traffic()
    }

    fn backlog(&self) -> Option<Backlog> {
        self.mtl.try_borrow().ok()?.backlog()
    }

    fn route(&self, peer: Peer) -> Option<Route> {
        self.mtl.try_borrow_mut().ok()?.route(peer)
    }
}
