//! An origin's batches: filling one, offering it, and taking it back from a target that computes.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::{Duration, Instant};

use glass_pml::Buffer;

use super::Nearby;
use super::cost::Cost;
use super::queue::{DEPTH, FIRST_ORDER, SLOT_LEN, SLOTS, set_orders};
use crate::base::error::Result;
use crate::services::window::action::Access;
use crate::services::window::batch::Cursor;
use crate::services::window::footprint::Footprint;
use crate::services::window::origin::Until;
use crate::services::window::wire::Order;

pub struct Outbox {
    /// By target.
    lines: Box<[Line]>,
    /// The targets that may have batches.
    busy: Vec<usize>,
    /// The last to be freed is the likeliest to be in a cache.
    free: Vec<Batch>,
    /// A target that has refused an order, of which the program has yet to hear.
    pub refuser: Option<usize>,
}

/// The batches for one target.
#[derive(Default)]
struct Line {
    open: Option<Batch>,
    /// Oldest first. So many before them are `done`.
    offered: VecDeque<Batch>,
    done: u64,
    /// So many must be done for every result to be here.
    last_fetch: u64,
    /// When to stop waiting for the target, unless it obeys a batch first.
    deadline: Option<Instant>,
    is_busy: bool,
}

#[derive(Default)]
struct Batch {
    slot: u8,
    len: usize,
    cost: Cost,
    /// An order has been added since the last poll.
    is_growing: bool,
    /// The program's buffers, each with its result's place in the slot.
    results: Vec<(Buffer, usize)>,
}

impl Outbox {
    pub fn new(ranks: usize) -> Outbox {
        let free = (0..SLOTS as u8).rev().map(|slot| Batch { slot, ..Batch::default() }).collect();
        let lines = (0..ranks).map(|_| Line::default()).collect();
        Outbox { lines, busy: Vec::new(), free, refuser: None }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.free.len() == SLOTS && self.refuser.is_none()
    }

    pub fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    /// Are all orders for `target` done? Only then can a new one not pass them.
    #[inline]
    pub fn is_idle(&self, target: usize) -> bool {
        self.lines[target].open.is_none() && self.lines[target].offered.is_empty()
    }

    pub fn done(&self, target: usize) -> u64 {
        self.lines[target].done
    }

    /// Is there a batch for `target` with room for `len` more bytes, or can one be opened?
    fn has_room(&self, target: usize, len: usize) -> bool {
        match &self.lines[target] {
            Line { open: Some(batch), .. } => batch.len + len <= SLOT_LEN,
            Line { offered, .. } => offered.len() < DEPTH && !self.free.is_empty(),
        }
    }

    fn open(&mut self, target: usize) -> &mut Batch {
        let line = &mut self.lines[target];
        if !std::mem::replace(&mut line.is_busy, true) {
            self.busy.push(target);
        }
        line.open.get_or_insert_with(|| {
            let batch = self.free.pop().expect("there is room");
            Batch { len: FIRST_ORDER, cost: Cost(0), ..batch }
        })
    }
}

impl Nearby {
    /// Adds an order to the batch for `target`.
    pub(super) fn add(&self, target: usize, footprint: Footprint, access: Access) -> Result {
        let (operands, result) = (access.operands(), access.result());
        let len = Cursor::room_for(footprint.list, operands) + result.map_or(0, Buffer::len);
        let has_room = || self.outbox.borrow().has_room(target, len).then_some(());
        if has_room().is_none() {
            self.dispatch(target, Until::Done);
        }
        // Another thread may take the room before this one has woken.
        while has_room().is_none() {
            self.comm.progress.wait_until(has_room)?;
        }
        self.keep_polling();
        let outbox = &mut *self.outbox.borrow_mut();
        let batch = outbox.open(target);
        let mut cursor = Cursor { bytes: self.areas.slot(self.me, batch.slot), used: batch.len };
        cursor.write(Order::of(footprint, access), footprint.list, operands);
        batch.results.extend(result.map(|result| (result.clone(), cursor.used)));
        batch.cost.0 +=
            Cost::of(footprint, access, batch.len > FIRST_ORDER, &self.remotes[target].call_time).0;
        (batch.len, batch.is_growing) = (batch.len + len, true);
        // The target can be at a long one while the next is filled.
        if len > SLOT_LEN / 2 {
            self.close_batch(outbox, target);
        }
        Ok(())
    }

    /// Sends off what has gathered for `target`. How many batches must be done for it to get so far?
    pub(super) fn dispatch(&self, target: usize, until: Until) -> u64 {
        let outbox = &mut *self.outbox.borrow_mut();
        let fetches = outbox.lines[target].open.as_ref().is_some_and(|it| !it.results.is_empty());
        if until == Until::Done || fetches {
            self.close_batch(outbox, target);
        }
        let line = &outbox.lines[target];
        if until == Until::Done { line.done + line.offered.len() as u64 } else { line.last_fetch }
    }

    /// Obeys the open batch, or offers it. Was there one?
    fn close_batch(&self, outbox: &mut Outbox, target: usize) -> bool {
        let line = &mut outbox.lines[target];
        let Some(batch) = line.open.take() else { return false };
        set_orders(&self.areas.slot(self.me, batch.slot), FIRST_ORDER, batch.len);
        let is_ours = line.offered.is_empty() && !self.should_ask(target, batch.cost);
        if is_ours && self.obey_for(target, batch.slot) {
            outbox.free.push(self.deliver(batch));
            return true;
        }
        if self.queue_to(target).offer(batch.slot) {
            self.areas.header(target).origins.fetch_add(1, Release);
        }
        self.tell(target);
        if !batch.results.is_empty() {
            line.last_fetch = line.done + line.offered.len() as u64 + 1;
        }
        line.offered.push_back(batch);
        line.deadline = None;
        true
    }

    fn obey_for(&self, target: usize, slot: u8) -> bool {
        let (locks, slot) = (self.areas.segment.locks(target), self.areas.slot(self.me, slot));
        self.remotes[target].obey(locks, &slot).is_some()
    }

    fn deliver(&self, mut batch: Batch) -> Batch {
        let slot = self.areas.slot(self.me, batch.slot);
        for (result, start) in batch.results.drain(..) {
            result.copy_from(&slot.slice(start..start + result.len()));
        }
        batch
    }

    /// Takes in the batches for `target` that are done. Were there any?
    pub(super) fn collect(&self, outbox: &mut Outbox, target: usize) -> bool {
        let (line, queue) = (&mut outbox.lines[target], self.queue_to(target));
        let count = if line.offered.is_empty() { 0 } else { queue.done() - line.done };
        if count > 0 {
            outbox.free.extend(line.offered.drain(..count as usize).map(|it| self.deliver(it)));
            (line.done, line.deadline) = (line.done + count, None);
            if queue.has_failed.load(Relaxed) && queue.has_failed.swap(false, Relaxed) {
                outbox.refuser = Some(target);
            }
        }
        count > 0
    }

    /// Moves every batch on. The standard promises nothing before a flush, but programs do wait
    /// for the effect of an access without one. Did anything move?
    pub(super) fn advance(&self) -> bool {
        let (outbox, mut moved) = (&mut *self.outbox.borrow_mut(), false);
        for place in (0..outbox.busy.len()).rev() {
            let target = outbox.busy[place];
            // A stream of accesses takes a step now and then, which must not cut its batch short.
            let open = outbox.lines[target].open.as_mut();
            let is_ripe = open.is_some_and(|batch| !std::mem::take(&mut batch.is_growing));
            moved |= (is_ripe && self.close_batch(outbox, target))
                | (self.collect(outbox, target) || self.take_back(outbox, target));
            if outbox.is_idle(target) {
                outbox.lines[outbox.busy.swap_remove(place)].is_busy = false;
            }
        }
        moved
    }

    /// Obeys the batches of a target that has let them lie for too long, until it comes back.
    // ANCHOR: take_back
    fn take_back(&self, outbox: &mut Outbox, target: usize) -> bool {
        if self.time_left(&mut outbox.lines[target], target) != Some(Duration::ZERO) {
            return false;
        }
        let queue = self.queue_to(target);
        queue.is_ignored.store(true, Relaxed);
        while queue.is_ignored.load(Relaxed) && queue.take_turn(|it| self.obey_for(target, it)) {
            std::hint::spin_loop();
        }
        outbox.lines[target].deadline = None;
        // It may have come, found the turn taken, and gone to sleep.
        self.tell(target);
        self.collect(outbox, target)
    }
    // ANCHOR_END: take_back

    /// `None` if there is nothing that could be taken back.
    fn time_left(&self, line: &mut Line, target: usize) -> Option<Duration> {
        (!line.offered.is_empty() && self.remotes[target].may_copy.get()).then_some(())?;
        let (now, cost) = (Instant::now(), || line.offered.iter().map(|it| it.cost.0).sum());
        let deadline = line.deadline.get_or_insert_with(|| now + Cost(cost()).patience());
        Some(deadline.saturating_duration_since(now))
    }

    pub(super) fn next_deadline(&self) -> Option<Duration> {
        let Outbox { lines, busy, .. } = &mut *self.outbox.borrow_mut();
        let left = |&target: &usize| match lines[target].open {
            Some(_) => Some(Duration::ZERO),
            None => self.time_left(&mut lines[target], target),
        };
        busy.iter().filter_map(left).min()
    }
}
