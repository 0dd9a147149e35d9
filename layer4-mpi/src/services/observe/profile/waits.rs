//! From what arrives to the call that caused it, and to the time when that call began.
//!
//! Ranks of one host share a clock, so a fragment gives that time. To another host it gives an age, so
//! the hosts' clocks need not agree, but its time on the way counts as waiting. A post in shared memory
//! gives nothing, so we look in the sheet of the rank that made it.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use glass_btl::{Event, Peer, Runtime, is_collective_context};
use glass_pml::Pml;
use glass_report::profile::{RemoteCall, Sheet};

use super::role::{Arrival, Moves};
use super::signed::{Signature, Signed};
use super::{Profiler, SHORTEST_WAIT, Thread};

/// The modex keys of a profiled rank's sheet, and of its clock's name.
const SHEET: &str = "profile";
const CLOCK: &str = "profile_clock";
/// A transport that is full for less than so many nanoseconds is merely busy.
const SHORTEST_HOLD_UP: u64 = 200_000;

/// When a call began, in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Began {
    At(u64),
    Ago(u64),
}

/// This rank's clock and a peer's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clocks {
    Same,
    Different,
    /// The peer would not understand a signature.
    NotProfiled,
}

pub struct Waits {
    profiler: &'static Profiler,
    runtime: Weak<Runtime>,
    /// That of the fragment that is being delivered.
    pub(super) heard: Cell<Signature>,
    sheets: RefCell<HashMap<Peer, Option<Sheet>>>,
}

impl Profiler {
    /// Call it before the rank publishes its modex entry.
    pub fn watch(&'static self, runtime: &Rc<Runtime>) -> Rc<Waits> {
        runtime.modex.put(SHEET, &self.key);
        runtime.modex.put(CLOCK, &self.clock.name());
        self.rank.store(runtime.modex.me().0, Relaxed);
        let (heard, sheets) = Default::default();
        let waits =
            Rc::new(Waits { profiler: self, runtime: Rc::downgrade(runtime), heard, sheets });
        let listener = waits.clone();
        runtime.events.listen_to_arrivals(move |event| listener.on_event(event));
        waits
    }

    #[inline(always)]
    fn arrived(&self, thread: &Thread, arrival: Arrival, call: RemoteCall, entered: u64) {
        if call.rank == self.rank.load(Relaxed) {
            return;
        }
        let latest = &self.latest[arrival as usize];
        if entered > latest[1].load(Relaxed) {
            latest[0].store(call.to_bits(), Relaxed);
            latest[1].store(entered, Relaxed);
            self.latest_of_all.store(self.latest_of_all.load(Relaxed).max(entered), Relaxed);
        }
        // Those who wait for this rank in the collective really wait for the one that it waited for.
        let role = thread.role.get();
        let is_in_collective = role.moves == Moves::Collective && role.awaits(arrival);
        if (is_in_collective || arrival == Arrival::Collective) && entered > thread.cause.get().1 {
            thread.cause.set((call.to_bits(), entered));
        }
    }
}

impl Waits {
    pub fn sign_fragments_of(self: &Rc<Self>, pml: &dyn Pml) {
        pml.wrap_btls(&|real| match real.limits().name {
            "self" => real,
            _ => Box::new(Signed::new(real, self.clone())),
        });
    }

    /// The cause of a fragment that this thread sends.
    #[inline(always)]
    pub(super) fn signature(&self, clocks: Clocks) -> Signature {
        let (call, since) = Thread::in_the_rank().cause.get();
        let began = match clocks {
            Clocks::Same => Began::At(since),
            _ => Began::Ago(self.now().saturating_sub(since)),
        };
        Signature::new(RemoteCall::from_bits(call), began)
    }

    #[cold]
    pub(super) fn compare_clocks(&self, peer: Peer) -> Clocks {
        let is_local = || self.runtime.upgrade().is_some_and(|it| it.modex.is_local(peer));
        match self.published(peer, CLOCK) {
            Some(name) if name == self.profiler.clock.name() && is_local() => Clocks::Same,
            Some(_) => Clocks::Different,
            None => Clocks::NotProfiled,
        }
    }

    /// A transport that had no room for `peer` `since` then has some again.
    #[cold]
    pub(super) fn was_held_up(&self, peer: Peer, since: u64) {
        let thread = Thread::in_the_rank();
        let time = self.now().saturating_sub(since.max(thread.began.get()));
        if time >= SHORTEST_HOLD_UP {
            thread.held_up.set((peer.0, thread.held_up.get().1 + time));
        }
    }

    #[inline(always)]
    pub(super) fn now(&self) -> u64 {
        self.profiler.clock.now()
    }

    #[inline(always)]
    fn on_event(&self, event: &Event) {
        let (arrival, from) = match *event {
            Event::Matched { from, context, waited: false, .. } => (
                if is_collective_context(context) { Arrival::Collective } else { Arrival::Message },
                from,
            ),
            Event::Unexpected { from, context, .. } if !is_collective_context(context) => {
                (Arrival::Unexpected, from)
            }
            Event::Cleared { to, .. } => (Arrival::Answer, to),
            Event::Arrived { from, fetched: false, .. } => (Arrival::Data, from),
            Event::OneSided { bytes, .. } => {
                return Thread::in_the_rank().count(Moves::Window, bytes);
            }
            Event::Entered { context, number, bytes } => {
                return self.entered((context, number), bytes);
            }
            Event::Waited { on } => return self.waited_in_shared_memory(on),
            _ => return,
        };
        // What a rank sends to itself has no signature.
        if from.0 == self.profiler.rank.load(Relaxed) {
            return;
        }
        let thread = Thread::in_the_rank();
        let (call, time) = match self.heard.get().read(thread.began.get()) {
            (call, Began::At(time)) => (call, time),
            (call, Began::Ago(age)) if thread.has_been_idle() => {
                (call, self.now().saturating_sub(age))
            }
            // One that was there at the first look may have lain there for any time.
            _ => return,
        };
        self.profiler.arrived(thread, arrival, call, time);
    }

    #[inline(never)]
    fn entered(&self, collective: (u64, u64), bytes: usize) {
        let thread = Thread::in_the_rank();
        // A collective may be made of others, and `MPI_Start` may start one.
        thread.count(Moves::Collective, if thread.bytes.get() == 0 { bytes } else { 0 });
        thread.count(Moves::Messages, bytes);
        thread.collective.set(collective);
        // The program has gone on without what it polled for.
        if thread.first_poll.get() != 0 && !thread.role.get().is_poll {
            thread.take_polls();
        }
        let (call, since) = thread.cause.get();
        self.profiler.sheet.enter(collective, RemoteCall::from_bits(call), since);
    }

    #[inline(never)]
    fn waited_in_shared_memory(&self, on: Peer) {
        let thread = Thread::in_the_rank();
        // The look costs a cache miss.
        if self.now().saturating_sub(thread.began.get()) < SHORTEST_WAIT {
            return;
        }
        let mut sheets = self.sheets.borrow_mut();
        let sheet =
            sheets.entry(on).or_insert_with(|| Sheet::open(&self.published(on, SHEET)?).ok());
        let entry = sheet.as_ref().and_then(|sheet| {
            let (call, time) = sheet.entry_to(thread.collective.get())?;
            Some((call, sheet.clock().now().saturating_sub(time)))
        });
        let (call, age) = entry.unwrap_or((RemoteCall { rank: on.0, site: 0, after: 0 }, 0));
        let entered = self.now().saturating_sub(age);
        self.profiler.arrived(thread, Arrival::Collective, call, entered);
    }

    /// Ranks of other jobs are not a part of this profile.
    fn published(&self, peer: Peer, key: &str) -> Option<Vec<u8>> {
        let runtime = self.runtime.upgrade().filter(|it| peer.index() < it.modex.size())?;
        Some(runtime.modex.entry(peer).ok()?.get(key)?.into())
    }
}
