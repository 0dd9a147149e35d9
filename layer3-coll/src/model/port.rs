//! The model's PML: one rank's connection to the [`Network`].

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::{Poll, Waker};

use glass_btl::{Peer, Result, Sleep};
use glass_pml::{Buffer, Envelope, Message, Mode, Pattern, Pml, Request, Status};

use super::network::Network;

/// What all ranks' ports lead to.
pub(super) struct Fabric {
    pub network: RefCell<Network>,
    /// Longer than any buffer that a call needs. A slice is cheaper than a new one.
    pub unbacked: Buffer,
    /// Scratch is real memory, because modules are setting up and read what they receive.
    pub carries_data: Cell<bool>,
    pub is_one_host: bool,
}

pub(super) struct Port {
    pub rank: usize,
    pub fabric: Rc<Fabric>,
}

impl Port {
    fn start(&self, to: Option<usize>, envelope: Envelope, buffer: &Buffer) -> Request {
        let number = self.fabric.network.borrow_mut().start(self.rank, to, envelope, buffer);
        Request::numbered(number as u64)
    }
}

impl Pml for Port {
    fn name(&self) -> &'static str {
        "model"
    }

    fn isend(&self, to: Peer, envelope: Envelope, data: &Buffer, _: Mode) -> Request {
        self.start(Some(to.index()), envelope, data)
    }

    fn irecv(&self, pattern: Pattern, into: &Buffer) -> Request {
        let Pattern { context, source: Some(source), tag: Some(tag) } = pattern else {
            beyond_a_team()
        };
        self.start(None, Envelope { context, source, tag }, into)
    }

    fn test(&self, request: Request) -> Option<Status> {
        self.fabric.network.borrow_mut().finish(request.number() as usize)
    }

    /// The waker is not needed: [`Network::advance`] says which ranks to poll.
    fn poll(&self, request: Request, _: &Waker) -> Poll<Status> {
        self.test(request).map_or(Poll::Pending, Poll::Ready)
    }

    fn scratch(&self, len: usize) -> Option<Buffer> {
        match self.fabric.carries_data.get() {
            true => Buffer::try_scratch(len),
            false => Some(self.fabric.unbacked.slice(0..len)),
        }
    }

    fn shares_memory_with(&self, _: Peer) -> bool {
        self.fabric.is_one_host
    }

    fn progress(&self) -> Result<bool> {
        beyond_a_team()
    }

    fn arm(&self, _: &mut Sleep) -> Result<()> {
        beyond_a_team()
    }

    fn peek(&self, _: Request) -> Option<Status> {
        beyond_a_team()
    }

    fn detach(&self, _: Request) {
        beyond_a_team()
    }

    fn cancel(&self, _: Request) {
        beyond_a_team()
    }

    fn probe(&self, _: Pattern) -> Option<Status> {
        beyond_a_team()
    }

    fn mprobe(&self, _: Pattern) -> Option<(Message, Status)> {
        beyond_a_team()
    }

    fn imrecv(&self, _: Message, _: &Buffer) -> Request {
        beyond_a_team()
    }
}

fn beyond_a_team() -> ! {
    unreachable!("an algorithm only sends, receives from a named rank, and awaits")
}
