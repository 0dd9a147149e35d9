//! All that an algorithm sees of the world: a rank, a size, and messages that it can await.

mod failing;
mod memory;
mod transfers;

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::task::{Context, Poll};

use glass_pml::{Buffer, Envelope, Mode, Pml, Request};

pub use self::transfers::{Transfers, wait_all};
use crate::mismatch::Awaited;
use crate::{Communicator, Failure, Members, Style};

/// The ranks of one collective call. Its messages carry the call's tag, so they meet no others.
pub struct Team<'a> {
    communicator: &'a Communicator,
    pml: &'a dyn Pml,
    /// Whom ranks in `send` and `recv` refer to: the remote group, if there is one.
    partners: &'a Members,
    tag: i32,
    /// Added to the tag of each message, to tell one algorithm's from another's.
    pub(crate) tag_offset: Cell<i32>,
    style: Style,
    failure: RefCell<Option<Box<Failure>>>,
    /// Where to note whom the call waits for.
    pub(crate) awaited: Option<&'a Awaited>,
}

impl<'a> Team<'a> {
    #[inline]
    pub(crate) fn new(communicator: &'a Communicator, tag: i32, style: Style) -> Team<'a> {
        let partners = communicator.remote.as_ref().unwrap_or(&communicator.members);
        let pml = communicator.progress.pml();
        let (tag_offset, failure) = (Cell::new(0), RefCell::new(None));
        Team { communicator, pml, partners, tag, tag_offset, style, failure, awaited: None }
    }

    /// The same team, which notes in `awaited` whom it waits for.
    #[inline]
    pub(crate) fn noting(mut self, awaited: Option<&'a Awaited>) -> Team<'a> {
        self.awaited = awaited;
        self
    }

    /// This process's rank.
    #[inline]
    pub fn rank(&self) -> usize {
        self.communicator.rank
    }

    /// How many ranks there are to talk to.
    #[inline]
    pub fn size(&self) -> usize {
        self.partners.size()
    }

    /// The rank that is `steps` further round the ring of all ranks. `steps` is at most the size.
    #[inline]
    pub fn ahead(&self, steps: usize) -> usize {
        let rank = self.rank() + steps;
        if rank < self.size() { rank } else { rank - self.size() }
    }

    /// The rank that is `steps` back round the ring.
    #[inline]
    pub fn behind(&self, steps: usize) -> usize {
        self.ahead(self.size() - steps)
    }

    /// Every other rank, going round the ring from this one.
    #[inline]
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (1..self.size()).map(|steps| self.ahead(steps))
    }

    /// Starts a send.
    // ANCHOR: isend
    #[inline]
    pub fn isend(&self, to: usize, data: &Buffer) -> Transfer<'_> {
        let data = if self.has_failed() { &self.failure_notice(data) } else { data };
        let envelope = self.envelope_from(self.rank());
        let request = self.pml.isend(self.partners.peer(to), envelope, data, Mode::Standard);
        Transfer { team: self, request, partner: to, expected: None }
    }
    // ANCHOR_END: isend

    /// Starts a receive. The call fails unless the message is exactly as long as `into`.
    #[inline]
    pub fn irecv(&self, from: usize, into: &Buffer) -> Transfer<'_> {
        let into = if self.has_failed() { &Buffer::empty() } else { into };
        let request = self.pml.irecv(self.envelope_from(from).into(), into);
        Transfer { team: self, request, partner: from, expected: Some(into.len()) }
    }

    /// Sends, and waits until `data` may be changed.
    pub async fn send(&self, to: usize, data: &Buffer) {
        self.isend(to, data).await;
    }

    /// Receives, and waits until the message is in.
    pub async fn recv(&self, from: usize, into: &Buffer) {
        self.irecv(from, into).await;
    }

    /// Sends and receives at once, so that a ring of these cannot deadlock.
    pub async fn sendrecv(&self, to: usize, data: &Buffer, from: usize, into: &Buffer) {
        let sending = self.isend(to, data);
        self.irecv(from, into).await;
        sending.await;
    }

    /// The communicator that the call was made on.
    #[inline]
    pub fn communicator(&self) -> &'a Communicator {
        self.communicator
    }

    /// What tells this call from others in flight on the communicator. It is the same on all ranks.
    #[inline]
    pub fn tag(&self) -> i32 {
        self.tag
    }

    /// How the call was made.
    #[inline]
    pub fn style(&self) -> Style {
        self.style
    }

    /// Has [`Team::fail`] been called?
    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    #[inline]
    pub(crate) fn outcome(&self) -> Result<(), Failure> {
        self.failure.take().map_or(Ok(()), |failure| Err(*failure))
    }

    #[inline]
    fn envelope_from(&self, rank: usize) -> Envelope {
        let tag = self.tag + self.tag_offset.get();
        Envelope { context: self.communicator.context | 1, source: rank as u32, tag }
    }
}

/// A send or a receive that has started. Await it before the algorithm ends.
#[must_use]
pub struct Transfer<'a> {
    team: &'a Team<'a>,
    request: Request,
    partner: usize,
    /// For a receive, how long the message must be.
    expected: Option<usize>,
}

impl Future for Transfer<'_> {
    type Output = ();

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        if self.request == Request::DONE {
            return Poll::Ready(());
        }
        let outcome = self.team.pml.poll(self.request, context.waker());
        if let Some(awaited) = self.team.awaited {
            awaited.note(self.team.communicator, outcome.is_pending().then_some(self.partner));
        }
        outcome.map(|status| {
            if let Some(room) = self.expected.filter(|&room| room != status.bytes_sent) {
                self.team.fail_for_length(status.source as usize, status.bytes_sent, room);
            }
        })
    }
}
