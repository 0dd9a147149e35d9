//! An origin does an access to another process's memory, by having the kernel copy.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::fence;

use glass_os::{self as os, MOST_SPANS, Span};
use glass_pml::Buffer;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::cost::CallTime;
use super::queue::{Header, orders_in, set_orders};
use crate::base::error::Result;
use crate::services::window::action::Access;
use crate::services::window::footprint::Footprint;
use crate::services::window::memory::{Exposed, Place};
use crate::services::window::segment::Locks;

/// What each rank tells the others.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Contact {
    pub pid: u64,
    /// In another namespace, the same number is another process. It is 0 if unknown.
    pub pid_namespace: u64,
    /// The address that offsets count from.
    pub base: usize,
}

/// Another rank's process.
pub struct Remote {
    pid: u32,
    base: usize,
    /// Until the kernel first refuses.
    pub may_copy: Cell<bool>,
    pub call_time: Rc<CallTime>,
    /// What it had attached to a dynamic window, and at which [`Header::version`].
    attached: RefCell<(u64, Exposed)>,
}

/// Runs that one system call will copy, all in one direction.
struct Transfer<'a> {
    remote: &'a Remote,
    is_write: bool,
    ours: Vec<Span>,
    theirs: Vec<Span>,
}

impl Remote {
    pub fn new(
        theirs: Contact,
        ours: Contact,
        is_allowed: bool,
        call_time: Rc<CallTime>,
    ) -> Remote {
        let knows_pid = ours.pid_namespace != 0 && ours.pid_namespace == theirs.pid_namespace;
        let (may_copy, attached) = (Cell::new(is_allowed && knows_pid), RefCell::default());
        Remote { pid: theirs.pid as u32, base: theirs.base, may_copy, call_time, attached }
    }

    /// Does an access whose footprint is known to be exposed. `None` if the kernel refuses, and
    /// then the access may be done again.
    // ANCHOR: apply
    #[inline]
    pub fn apply(&self, locks: &Locks, footprint: Footprint, access: Access) -> Option<()> {
        let apply = || {
            access.apply_through(footprint.len(), |is_write, packed| {
                self.copy(is_write, packed.expose_provenance(), footprint)
            })
        };
        if access.is_atomic() { locks.atomically(apply) } else { apply() }
    }
    // ANCHOR_END: apply

    /// Obeys the orders in a slot. If the kernel refuses, what is not done stays there.
    pub fn obey(&self, locks: &Locks, slot: &Buffer) -> Option<()> {
        let (mut orders, mut transfer) = (orders_in(slot), Transfer::new(self, true));
        while orders.has_more() {
            let order = orders.read()?;
            let was_atomic = orders.read_access(order, None, |footprint, access| {
                let (Access::Put { origin: data } | Access::Get { result: data }) = access else {
                    transfer.run()?;
                    return self.apply(locks, footprint, access).map(|()| true);
                };
                let data = data.contiguous()?.expose_provenance();
                transfer.add(access.is_update(), data, footprint).map(|()| false)
            })??;
            // A put or a get can be done twice, but not an accumulate.
            if was_atomic {
                set_orders(slot, orders.used, orders.bytes.len());
            }
        }
        transfer.run()
    }

    #[inline]
    fn copy(&self, is_write: bool, packed: usize, footprint: Footprint) -> Option<()> {
        if footprint.is_one_run() {
            let (start, len) = (self.address(footprint.runs.offset), footprint.len());
            return self.call(is_write, &[Span { start: packed, len }], &[Span { start, len }]);
        }
        let mut transfer = Transfer::new(self, is_write);
        transfer.add(is_write, packed, footprint)?;
        transfer.run()
    }

    #[inline]
    fn address(&self, offset: isize) -> usize {
        self.base.wrapping_add_signed(offset)
    }

    #[inline]
    fn call(&self, is_write: bool, ours: &[Span], theirs: &[Span]) -> Option<()> {
        // SAFETY: our spans are the access's own buffers, and theirs are exposed in the window.
        let copy = || unsafe { os::copy_with(self.pid, is_write, ours, theirs) };
        let outcome = self.call_time.observe(theirs, copy);
        outcome.inspect_err(|_| self.may_copy.set(false)).ok()
    }

    /// Is all of `place` attached to the dynamic window? `None` if only the target can tell.
    pub fn has_attached(&self, header: &Header, place: Place) -> Option<bool> {
        let (known, attached) = &mut *self.attached.borrow_mut();
        while self.may_copy.get() {
            let version = header.version.load(Acquire);
            if version == *known {
                return Some(attached.holds(place));
            }
            let is_unchanged = || {
                fence(Acquire);
                version.is_multiple_of(2) && header.version.load(Relaxed) == version
            };
            let [address, count] = header.regions.each_ref().map(|it| it.load(Relaxed));
            if !is_unchanged() {
                os::yield_core();
                continue;
            }
            let mut regions = vec![[0; 2]; count];
            let outcome = os::read_memory_of(self.pid, address as u64, regions.as_mut_bytes());
            if is_unchanged() {
                (*known, *attached) = (version, Exposed::of_another_process(regions));
                self.may_copy.set(outcome.is_ok());
            }
        }
        None
    }
}

impl Header {
    /// Lets `change` attach or detach memory, so that origins never trust a list that is changing.
    pub fn publish(&self, exposed: &Exposed, change: impl FnOnce() -> Result) -> Result {
        let version = self.version.load(Relaxed);
        self.version.store(version + 1, Relaxed);
        fence(Release);
        let outcome = change();
        self.regions.iter().zip(exposed.list()).for_each(|(it, value)| it.store(value, Relaxed));
        self.version.store(version + 2, Release);
        outcome
    }
}

impl Transfer<'_> {
    fn new(remote: &Remote, is_write: bool) -> Transfer<'_> {
        Transfer { remote, is_write, ours: Vec::new(), theirs: Vec::new() }
    }

    fn add(&mut self, is_write: bool, mut packed: usize, footprint: Footprint) -> Option<()> {
        let mut outcome = Some(());
        footprint.for_each_run(|offset, len| {
            if is_write != self.is_write || self.ours.len().max(self.theirs.len()) == MOST_SPANS {
                outcome = outcome.and(self.run());
                self.is_write = is_write;
            }
            extend(&mut self.ours, Span { start: packed, len });
            extend(&mut self.theirs, Span { start: self.remote.address(offset), len });
            packed += len;
        });
        outcome
    }

    fn run(&mut self) -> Option<()> {
        if !self.ours.is_empty() && self.remote.may_copy.get() {
            self.remote.call(self.is_write, &self.ours, &self.theirs);
        }
        self.ours.clear();
        self.theirs.clear();
        self.remote.may_copy.get().then_some(())
    }
}

fn extend(spans: &mut Vec<Span>, next: Span) {
    match spans.last_mut() {
        Some(last) if last.start + last.len == next.start => last.len += next.len,
        _ => spans.push(next),
    }
}
