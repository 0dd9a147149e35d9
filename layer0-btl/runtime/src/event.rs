//! One stream of typed events, through which every layer says what it does and why.

use std::cell::{Cell, RefCell};
use std::panic::Location;

use crate::Peer;

/// Is a message with this context part of a collective? A communicator's own context is even, and its
/// collectives use the odd one after it.
#[inline]
pub fn is_collective_context(context: u64) -> bool {
    context % 2 == 1
}

/// Something that happened in a rank. Events hold plain data, so that layer 0 can name them all.
/// A later release adds variants, never fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence names its fields")]
pub enum Event<'a> {
    /// A `framework` has taken or refused a `component`, and says `why`.
    Selection { framework: &'a str, component: &'a str, selected: bool, why: &'a str },
    /// A `btl` made a system `call` that moved `bytes` to or from `peer`.
    SystemCall { btl: &'a str, call: &'a str, peer: Peer, bytes: usize },
    /// The BML gave `btl` a fragment with this `tag` and `bytes` of payload.
    FragmentSent { btl: &'a str, to: Peer, tag: u8, bytes: usize },
    /// The PML began message number `sequence` to a peer, by `protocol` `because` of a rule.
    Send {
        to: Peer,
        sequence: u32,
        context: u64,
        tag: i32,
        bytes: usize,
        protocol: &'a str,
        because: &'a str,
        eager_limit: usize,
    },
    /// Message number `sequence` from a peer found no receive, and joined the unexpected queue.
    Unexpected { from: Peer, sequence: u32, context: u64, tag: i32, bytes: usize },
    /// Message number `sequence` from a peer overtook number `awaited`, and waits for its turn.
    Early { from: Peer, sequence: u32, awaited: u32 },
    /// Message number `sequence` from a peer met the request `receive`, on arrival or after it had `waited`.
    Matched {
        from: Peer,
        sequence: u32,
        receive: u64,
        context: u64,
        tag: i32,
        bytes: usize,
        waited: bool,
    },
    /// A receive found no message, and joined the posted queue.
    Posted { context: u64 },
    /// The receiver of rendezvous message number `sequence` has asked for so many `bytes`.
    Cleared { to: Peer, sequence: u32, bytes: usize },
    /// The last of a rendezvous message has come, or has been `fetched` from the sender's memory.
    Arrived { from: Peer, bytes: usize, fetched: bool },
    /// This rank enters collective `number` of this `context`, with buffers of up to so many `bytes`.
    Entered { context: u64, number: u64, bytes: usize },
    /// A `component` sets itself up ahead of collective `number`, with messages of this `context` and `tag`.
    SetUp { component: &'a str, context: u64, number: u64, tag: i32 },
    /// The next `Collective` is among `size` ranks, and its messages have this `context` and `tag`.
    Team { context: u64, tag: i32, size: usize },
    /// A collective `operation` runs `component`'s `algorithm`, chosen by `rule`.
    Collective { operation: &'a str, component: &'a str, algorithm: &'a str, rule: &'a str },
    /// A one-sided call does what `verb` says to so many `bytes` of `target`'s window, and says `how`.
    OneSided { verb: &'a str, target: Peer, bytes: usize, how: &'a str },
    /// A collective in shared memory had to wait `on` a peer, whose note is now there.
    Waited { on: Peer },
    /// A loaded component says, in its own `text`, what it does at a `layer` such as `btl`.
    Note { layer: &'a str, text: &'a str },
    /// The rank has nothing to do, and sleeps in the kernel.
    Sleep,
}

type Listener = Box<dyn Fn(&Event)>;

/// A rank's event stream. With no listener, an event costs one predictable branch.
#[derive(Default)]
pub struct Events {
    on: Cell<bool>,
    wants_all: Cell<bool>,
    wants_matches_first: Cell<bool>,
    listeners: RefCell<Vec<Listener>>,
    origin: Cell<Option<&'static Location<'static>>>,
}

impl Events {
    /// Calls `listener` for every later event. It runs in the middle of a layer's work, so it must
    /// not call into the rank.
    pub fn listen(&self, listener: impl Fn(&Event) + 'static) {
        self.wants_all.set(true);
        self.listen_to_arrivals(listener);
    }

    /// [`Events::listen`], but it need not hear of sends, posted receives or the reasons for a choice.
    pub fn listen_to_arrivals(&self, listener: impl Fn(&Event) + 'static) {
        self.listeners.borrow_mut().push(Box::new(listener));
        self.on.set(true);
    }

    /// Is anyone listening for more than arrivals?
    #[inline]
    pub fn wants_all(&self) -> bool {
        self.wants_all.get()
    }

    /// Asks to hear of each match before the receive's buffer changes, though that may cost a copy.
    pub fn ask_for_matches_first(&self) {
        self.wants_matches_first.set(true);
    }

    /// Has anyone [asked](Events::ask_for_matches_first)?
    pub fn wants_matches_first(&self) -> bool {
        self.wants_matches_first.get()
    }

    /// Is anyone listening?
    #[inline]
    pub fn is_on(&self) -> bool {
        self.on.get()
    }

    /// The line of source that emitted the latest event.
    pub fn origin(&self) -> Option<&'static Location<'static>> {
        self.origin.get()
    }

    /// Builds the event and announces it, if anyone listens.
    #[inline]
    #[track_caller]
    pub fn emit<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        if self.is_on() {
            let event = event();
            if self.wants_all() || !matches!(event, Event::Send { .. } | Event::Posted { .. }) {
                self.announce(&event);
            }
        }
    }

    #[cold]
    #[track_caller]
    fn announce(&self, event: &Event) {
        self.origin.set(Some(Location::caller()));
        self.listeners.borrow().iter().for_each(|listener| listener(event));
    }
}
