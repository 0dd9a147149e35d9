//! A window whose ranks share a host, but cannot map its memory.
//!
//! An origin has the kernel copy, which needs nothing of the target. Where that would be slow or is
//! forbidden, it offers the target a batch of orders in shared memory. It does not depend on the
//! target even then: what the target ignores, the origin obeys itself.
//!
//! | File | Question |
//! |---|---|
//! | `cost.rs` | Who is quicker, the kernel or the target? |
//! | `remote.rs` | How does the kernel do an access? |
//! | `queue.rs` | Where does a batch wait, and who gets to obey it? |
//! | `outbox.rs` | How does a batch get filled, offered, and taken back? |
//! | `listen.rs` | When does a rank look for batches? |
//! | `spare.rs` | Can the next window have this one's queues? |

mod cost;
mod listen;
mod outbox;
mod queue;
mod remote;
mod spare;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::fence;

use glass_btl::SINGLE_COPY;
use glass_pml::Datatype;

pub use self::cost::CallTime;
use self::cost::Cost;
use self::listen::Listening;
use self::outbox::Outbox;
pub use self::queue::Areas;
use self::queue::{FIRST_ORDER, Queue, SLOT_LEN, orders_in};
use self::remote::{Contact, Remote};
pub use self::spare::Spare;
use super::action::Access;
use super::footprint::{Footprint, cut};
use super::memory::Place;
use super::origin::Until;
use super::owner::Owner;
use super::request::{Answers, pending, refusal};
use super::wire::Order;
use crate::abi::*;
use crate::base::error::Result;
use crate::objects::communicator::Communicator;
use crate::objects::request::Activity;

/// The room in a slot for one order's list and data.
const ROOM: usize = SLOT_LEN - FIRST_ORDER - size_of::<Order>();
/// A long access is decided piece by piece, since its target may come or go meanwhile.
const PIECE: usize = 16 * ROOM;

pub struct Nearby {
    this: Weak<Nearby>,
    comm: Rc<Communicator>,
    me: usize,
    areas: Areas,
    /// By rank.
    remotes: Box<[Remote]>,
    worth_asking: Cost,
    outbox: RefCell<Outbox>,
    /// How far accesses must get before the next one counts as the first of a series.
    series: Cell<Option<Until>>,
    owner: Owner,
    /// The [`queue::Header::origins`] that was last seen, and the ranks that have made offers.
    origins: RefCell<(usize, Vec<usize>)>,
    listening: Listening,
}

impl Nearby {
    /// Every rank calls this. `base` is the address that offsets in its part count from.
    pub fn open(
        comm: Rc<Communicator>,
        areas: Areas,
        owner: Owner,
        base: usize,
        call_time: &Rc<CallTime>,
    ) -> Result<Rc<Self>> {
        let runtime = comm.progress.runtime();
        let pid_namespace = glass_os::pid_namespace().unwrap_or(0);
        let ours = Contact { pid: std::process::id().into(), pid_namespace, base };
        let (contacts, is_allowed) =
            (comm.allgather_value(ours)?, runtime.params.flag(&SINGLE_COPY)?);
        let worth_asking = Cost::worth_asking(runtime)?;
        let nearby = Rc::new_cyclic(|this| Nearby {
            this: this.clone(),
            me: comm.rank as usize,
            areas,
            remotes: contacts
                .iter()
                .map(|&it| Remote::new(it, ours, is_allowed, call_time.clone()))
                .collect(),
            worth_asking,
            outbox: RefCell::new(Outbox::new(contacts.len())),
            series: Cell::new(None),
            owner,
            origins: RefCell::default(),
            listening: Listening::default(),
            comm,
        });
        nearby.comm.progress.spawn(nearby.clone().listen());
        Ok(nearby)
    }

    /// Lets `change` attach or detach memory, and shows origins the outcome.
    pub fn publish(&self, change: impl FnOnce() -> Result) -> Result {
        self.areas.header(self.me).publish(&self.owner.exposed, change)
    }

    /// Is `place` known to lie outside what `target` has attached?
    pub fn is_unattached(&self, target: usize, place: Place) -> bool {
        self.remotes[target].has_attached(self.areas.header(target), place) == Some(false)
    }

    /// Starts an access to the first `len` bytes of `place`, which has been checked.
    pub fn access(&self, target: usize, place: Place, len: usize, access: Access) -> Result {
        // An operand and a result lie side by side.
        let room = if access.is_update() && access.result().is_some() { ROOM / 2 } else { ROOM };
        let mut add = |footprint: Footprint, bytes: Range<usize>| {
            access.with_slice(bytes, |access| self.add(target, footprint, access))
        };
        let mut decide = |piece: Footprint, bytes: Range<usize>| match access
            .with_slice(bytes.clone(), |it| self.try_at_once(target, piece, it))
        {
            Some(()) => Ok(()),
            None => piece.split(bytes, room, &mut add),
        };
        cut(place, len, access.primitive(), room, &mut |it, bytes| {
            it.split(bytes, PIECE, &mut decide)
        })
    }

    /// [`Nearby::try_at_once`], for a whole access.
    #[inline]
    pub fn try_one_piece(&self, target: usize, footprint: Footprint, access: Access) -> Option<()> {
        (footprint.len() <= PIECE).then(|| self.try_at_once(target, footprint, access))?
    }

    pub fn byte(&self) -> &Datatype {
        &self.owner.byte
    }

    /// Has the kernel do the access now, if that is the best way. It never waits.
    // ANCHOR: at_once
    fn try_at_once(&self, target: usize, footprint: Footprint, access: Access) -> Option<()> {
        let cost = Cost::of(footprint, access, false, &self.remotes[target].call_time);
        let cost = cost.per_batch(footprint.len(), ROOM);
        // Short accesses that follow another are better gathered: a flush may be far off.
        let is_alone = self.series.get().is_none() || footprint.len() > ROOM / 2;
        if !is_alone || !self.outbox.borrow().is_idle(target) || self.should_ask(target, cost) {
            return None;
        }
        self.remotes[target].apply(self.areas.segment.locks(target), footprint, access)?;
        self.series.set(Some(access.result().map_or(Until::Done, |_| Until::BuffersFree)));
        Some(())
    }

    fn should_ask(&self, target: usize, cost: Cost) -> bool {
        !self.remotes[target].may_copy.get()
            || (cost > self.worth_asking && !self.queue_to(target).is_ignored.load(Relaxed))
    }
    // ANCHOR_END: at_once

    /// Waits for the accesses to `targets` that have been started.
    pub fn finish(&self, targets: impl Iterator<Item = usize> + Clone, until: Until) -> Result {
        if self.try_finish(until).is_some() {
            return Ok(());
        }
        targets.clone().for_each(|target| _ = self.dispatch(target, until));
        for target in targets {
            let batches = self.dispatch(target, until);
            if !self.is_answered(target, batches) {
                self.comm
                    .progress
                    .wait_until(|| self.is_answered(target, batches).then_some(()))?;
            }
        }
        self.take_failure(self.me)
    }

    /// [`Nearby::finish`], if there is nothing to wait for or to report.
    #[inline]
    pub fn try_finish(&self, until: Until) -> Option<()> {
        if until == Until::Done || self.series.get() == Some(until) {
            self.series.set(None);
        }
        self.outbox.borrow().is_empty().then_some(())
    }

    /// For a request: it is complete when the accesses so far have finished with their buffers.
    pub fn activity(self: &Rc<Self>, target: usize) -> Activity {
        match self.try_finish(Until::BuffersFree) {
            Some(()) => Activity::Done,
            None => pending(self, target, self.dispatch(target, Until::BuffersFree)),
        }
    }

    /// Obeys what other ranks have offered this one. Was there anything?
    // ANCHOR: serve
    pub fn serve(&self) -> bool {
        let (queues, (seen, origins)) =
            (self.areas.queues(self.me), &mut *self.origins.borrow_mut());
        let count = self.areas.header(self.me).origins.load(Acquire);
        if std::mem::replace(seen, count) != count {
            *origins =
                (0..queues.len()).filter(|&it| queues[it].offered.load(Relaxed) > 0).collect();
        }
        let mut moved = false;
        for &origin in origins.iter() {
            let queue = &queues[origin];
            if queue.is_ignored.load(Relaxed) {
                queue.is_ignored.store(false, Relaxed);
            }
            // An origin may refill its queue as fast as it empties.
            let turns =
                (0..queue::DEPTH).take_while(|_| queue.take_turn(|it| self.obey(origin, it)));
            if turns.count() > 0 {
                self.wake(origin);
                moved = true;
            }
        }
        moved
    }
    // ANCHOR_END: serve

    fn obey(&self, origin: usize, slot: u8) -> bool {
        let mut orders = orders_in(&self.areas.slot(origin, slot));
        let obey = |footprint: Footprint, access: Access| match access.is_atomic() {
            true => {
                self.areas.segment.locks(self.me).atomically(|| self.owner.obey(footprint, access))
            }
            false => self.owner.obey(footprint, access),
        };
        while orders.has_more() {
            let outcome = orders.read().and_then(|order| orders.read_access(order, None, obey));
            if !outcome.expect("the origin is this same library") {
                self.areas.queues(self.me)[origin].has_failed.store(true, Relaxed);
            }
        }
        true
    }

    #[inline]
    fn queue_to(&self, target: usize) -> &Queue {
        &self.areas.queues(target)[self.me]
    }

    fn wake(&self, rank: usize) {
        // Either the rank's last look sees our store, or we see that it sleeps.
        fence(SeqCst);
        let peer = self.comm.group.peer(rank as u32).expect("the rank has been checked");
        self.comm.progress.pml().wake(peer);
    }
}

impl Answers for Nearby {
    fn is_answered(&self, target: usize, batches: u64) -> bool {
        let outbox = &mut *self.outbox.borrow_mut();
        self.collect(outbox, target);
        outbox.done(target) >= batches
    }

    /// A refusal by any target is reported by the next call that completes an access.
    fn take_failure(&self, _: usize) -> Result {
        let refuser = self.outbox.borrow_mut().refuser.take();
        refuser.map_or(Ok(()), |target| Err(refusal(target, MPI_ERR_RMA_RANGE)))
    }
}
