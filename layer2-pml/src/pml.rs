//! The Point-to-point Messaging Layer's interface: messages, where a BTL has fragments.

use std::task::{Poll, Waker};

use glass_btl::{Btl, Peer, Result, Sleep};

use crate::{Backlog, Buffer, Route, Traffic};

/// What is written on the outside of a message. A receive is chosen by this and nothing else.
// ANCHOR: envelope
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Envelope {
    /// Stands for the communicator, and keeps its messages apart from all others.
    pub context: u64,
    /// The sender's rank in that communicator.
    pub source: u32,
    /// The MPI tag. Negative tags are for the library's own use.
    pub tag: i32,
}
// ANCHOR_END: envelope

/// The envelopes that a receive accepts. `None` is `MPI_ANY_SOURCE` or `MPI_ANY_TAG`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    /// There is no wildcard for the context.
    pub context: u64,
    /// The sender's rank in the communicator.
    pub source: Option<u32>,
    /// The MPI tag.
    pub tag: Option<i32>,
}

impl Pattern {
    /// Would this receive take that message?
    #[inline]
    pub fn accepts(&self, envelope: &Envelope) -> bool {
        self.context == envelope.context
            && self.source.is_none_or(|source| source == envelope.source)
            && self.tag.is_none_or(|tag| tag == envelope.tag)
    }
}

impl From<Envelope> for Pattern {
    #[inline]
    fn from(Envelope { context, source, tag }: Envelope) -> Pattern {
        Pattern { context, source: Some(source), tag: Some(tag) }
    }
}

/// When a send may complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As soon as its buffer can be used again.
    Standard,
    /// Only after a receive has matched it.
    Synchronous,
}

/// A send or a receive that has been started. It is spent once [`Pml::test`] returns its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Request(pub(crate) u64);

impl Request {
    /// A send that completed as it started. It has no record, so it need not be tested.
    pub const DONE: Request = Request(u64::MAX);

    /// For a PML outside this crate, which numbers its requests as it likes.
    pub fn numbered(number: u64) -> Request {
        Request(number)
    }

    /// What [`Request::numbered`] was given.
    pub fn number(self) -> u64 {
        self.0
    }
}

/// A message that [`Pml::mprobe`] has taken out of matching, by the PML's own number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Message(pub usize);

/// How a request ended. For a send only `cancelled` means anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// From the message's envelope.
    pub source: u32,
    /// From the message's envelope.
    pub tag: i32,
    /// How long the message was.
    pub bytes_sent: usize,
    /// How much of it fitted in the buffer.
    pub bytes_received: usize,
    /// It was cancelled, and no data moved.
    pub cancelled: bool,
}

impl Status {
    /// The status of a message of `len` bytes, received into `room` bytes.
    #[inline]
    pub fn new(envelope: Envelope, len: usize, room: usize) -> Status {
        let Envelope { source, tag, .. } = envelope;
        Status { source, tag, bytes_sent: len, bytes_received: len.min(room), cancelled: false }
    }

    /// Was the message longer than the buffer?
    #[inline]
    pub fn is_truncated(&self) -> bool {
        self.bytes_received < self.bytes_sent
    }
}

/// Moves messages, and matches each with its receive. No method blocks: [`Progress`] does the waiting.
///
/// A transport's failure is kept until the next [`Pml::progress`], which returns it.
///
/// [`Progress`]: crate::Progress
// ANCHOR: trait
pub trait Pml {
    /// Starts a send. `data` must stay unchanged until the request completes.
    fn isend(&self, to: Peer, envelope: Envelope, data: &Buffer, mode: Mode) -> Request;

    /// Starts a receive.
    fn irecv(&self, pattern: Pattern, into: &Buffer) -> Request;

    /// If the request is complete, frees it and returns its status.
    fn test(&self, request: Request) -> Option<Status>;

    /// Moves whatever can move now. Did anything?
    fn progress(&self) -> Result<bool>;
    // ANCHOR_END: trait

    /// The component's name.
    fn name(&self) -> &'static str;

    /// [`Pml::test`] without freeing the request.
    fn peek(&self, request: Request) -> Option<Status>;

    /// [`Pml::test`] for a future: if the request is not complete, `waker` is woken when it is.
    fn poll(&self, request: Request, waker: &Waker) -> Poll<Status>;

    /// Nobody will test the request. It still completes, and then frees itself.
    fn detach(&self, request: Request);

    /// Withdraws the request if it has not been matched. Either way it completes, and its status
    /// says which.
    fn cancel(&self, request: Request);

    /// The message that a receive with this pattern would get now.
    fn probe(&self, pattern: Pattern) -> Option<Status>;

    /// [`Pml::probe`], and the message is set aside for [`Pml::imrecv`].
    fn mprobe(&self, pattern: Pattern) -> Option<(Message, Status)>;

    /// Starts receiving a message that was set aside.
    fn imrecv(&self, message: Message, into: &Buffer) -> Request;

    /// Did the last [`Pml::progress`] stop at a message that had to be queued, while the program is
    /// still receiving earlier ones? Then a caller that is not waiting should not read on.
    fn is_flooded(&self) -> bool {
        false
    }

    /// Nothing has moved for a while, so peers may be computing. Does their work for them where
    /// that is possible. Did anything move?
    fn take_over(&self) -> bool {
        false
    }

    /// The rank is about to sleep: has `sleep` end when [`Pml::progress`] may have work.
    fn arm(&self, sleep: &mut Sleep) -> Result<()>;

    /// The rank is awake again.
    fn disarm(&self) {}

    /// May this rank and `peer` talk through memory that both map? Both get the same answer.
    fn shares_memory_with(&self, _peer: Peer) -> bool {
        false
    }

    /// Call after a store to shared memory that `peer` may be waiting for in
    /// [`Progress::until_shared`](crate::Progress::until_shared). It is cheap if the peer is awake.
    fn wake(&self, _peer: Peer) {}

    /// Working memory for a collective. A model hands out [unbacked](Buffer::unbacked) buffers.
    fn scratch(&self, len: usize) -> Option<Buffer> {
        Buffer::try_scratch(len)
    }

    /// Puts another BTL in front of each that the PML uses, to watch it.
    fn wrap_btls(&self, _wrap: &dyn Fn(Box<dyn Btl>) -> Box<dyn Btl>) {}

    /// This rank's counts, if the PML keeps them.
    fn traffic(&self) -> Option<Traffic> {
        None
    }

    /// A copy of the queues, if the PML keeps them and is not in the middle of changing them.
    fn backlog(&self) -> Option<Backlog> {
        None
    }

    /// How messages reach `peer`, if the PML knows and is not in the middle of sending.
    fn route(&self, _peer: Peer) -> Option<Route> {
        None
    }
}

impl dyn Pml + '_ {
    /// Waiting for a request, for `async` code.
    #[inline]
    pub fn completion(&self, request: Request) -> impl Future<Output = Status> {
        std::future::poll_fn(move |context| match request {
            Request::DONE => Poll::Ready(Status::default()),
            _ => self.poll(request, context.waker()),
        })
    }
}
