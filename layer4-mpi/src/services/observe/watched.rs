//! A PML in front of the real one, which tells the profile and the trace what no event does.

use std::rc::Rc;
use std::task::{Poll, Waker};

use glass_btl::{Btl, Peer, Result, Sleep, is_collective_context};
use glass_pml::{
    Backlog, Buffer, Envelope, Message, Mode, Pattern, Pml, Request, Route, Status, Traffic,
};

use super::order::{Order, is_stand_in};
use super::profile::{count_bytes, note_idleness};

pub(super) struct Watched {
    pub real: Box<dyn Pml>,
    pub order: Option<Rc<Order>>,
}

impl Watched {
    #[inline]
    fn order_for(&self, context: u64) -> Option<&Order> {
        self.order.as_deref().filter(|_| is_collective_context(context))
    }

    #[inline]
    fn awaited(&self, request: Request) {
        self.order.iter().for_each(|order| order.awaited(request));
    }
}

#[deny(clippy::missing_trait_methods)]
impl Pml for Watched {
    fn isend(&self, to: Peer, envelope: Envelope, data: &Buffer, mode: Mode) -> Request {
        count_bytes(if is_collective_context(envelope.context) { 0 } else { data.len() });
        let start = || self.real.isend(to, envelope, data, mode);
        self.order_for(envelope.context).map_or_else(start, |it| it.start(envelope.tag, start))
    }

    fn irecv(&self, pattern: Pattern, into: &Buffer) -> Request {
        let (start, tag) = (|| self.real.irecv(pattern, into), pattern.tag.unwrap_or(0));
        self.order_for(pattern.context).map_or_else(start, |order| order.start(tag, start))
    }

    fn test(&self, request: Request) -> Option<Status> {
        let status =
            if is_stand_in(request) { Status::default() } else { self.real.test(request)? };
        count_bytes(status.bytes_received);
        self.awaited(request);
        Some(status)
    }

    fn poll(&self, request: Request, waker: &Waker) -> Poll<Status> {
        let answer = match is_stand_in(request) {
            true => Poll::Ready(Status::default()),
            false => self.real.poll(request, waker),
        };
        if answer.is_ready() {
            self.awaited(request);
        }
        answer
    }

    fn peek(&self, request: Request) -> Option<Status> {
        if is_stand_in(request) { Some(Status::default()) } else { self.real.peek(request) }
    }

    fn detach(&self, request: Request) {
        self.awaited(request);
        if !is_stand_in(request) {
            self.real.detach(request);
        }
    }

    fn cancel(&self, request: Request) {
        if !is_stand_in(request) {
            self.real.cancel(request);
        }
    }

    fn progress(&self) -> Result<bool> {
        let moved = self.real.progress()?;
        if !moved {
            note_idleness();
        }
        Ok(moved)
    }

    fn name(&self) -> &'static str {
        self.real.name()
    }

    fn probe(&self, pattern: Pattern) -> Option<Status> {
        self.real.probe(pattern)
    }

    fn mprobe(&self, pattern: Pattern) -> Option<(Message, Status)> {
        self.real.mprobe(pattern)
    }

    fn imrecv(&self, message: Message, into: &Buffer) -> Request {
        self.real.imrecv(message, into)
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
