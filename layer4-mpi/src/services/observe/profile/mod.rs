//! Adding up each call site's time, bytes and waiting, for `--profile` and the viewer's table.
//!
//! | File | Question |
//! |---|---|
//! | here | How long did the call take, and how much of that was waiting? |
//! | `thread.rs` | What is kept from a call's beginning to its end, and to the next call? |
//! | `role.rs` | What can this function wait for? |
//! | `waits.rs` | Something has come: which call of which rank caused it, and when did that begin? |
//! | `signed.rs` | How does a fragment say so? |
//!
//! A call *waits* from its beginning until the other rank enters the call that it needs. A poll that
//! finds nothing waits throughout.

mod role;
mod signed;
mod thread;
mod waits;

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use glass_report::profile::{Clock, RemoteCall, SITES, Sheet};

pub use self::role::Role;
use self::role::{Arrival, Moves};
pub(super) use self::thread::{Thread, count_bytes, note_idleness};
use super::Entry;
use super::sites::Site;
use crate::abi::MPI_Datatype;
use crate::objects::process::Process;

// Times are in nanoseconds.
/// A shorter wait is not worth the time that it takes to count it.
const SHORTEST_WAIT: u64 = 2000;
/// Two polls that are this close are one loop with no work in it, and the gap is waiting too.
const TIGHT_LOOP: u64 = 200;
/// Quick calls after a delay are still "after" the call before it, for at most this long.
const LONGEST_ECHO: u64 = 1_000_000;

pub(super) struct Profiler {
    sheet: Sheet,
    key: Vec<u8>,
    clock: Clock,
    rank: AtomicU32,
    /// For each kind of [`Arrival`]: of the calls that caused one, the last to begin, and when.
    /// One thread may read messages for another, so these belong to the whole rank.
    latest: [[AtomicU64; 2]; Arrival::ALL.len()],
    /// The last of those times.
    latest_of_all: AtomicU64,
    /// The cause with which this rank's own latest call began.
    own_latest: [AtomicU64; 2],
}

/// What a call moved, and how long it and the polls before it waited for a `call` of another rank.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub bytes: u64,
    pub waited: u64,
    pub call: RemoteCall,
}

impl Profiler {
    pub fn open(key: Vec<u8>) -> io::Result<Profiler> {
        let (sheet, (rank, latest, latest_of_all)) = (Sheet::open(&key)?, Default::default());
        let own_latest = Default::default();
        Ok(Profiler { clock: sheet.clock(), sheet, key, rank, latest, latest_of_all, own_latest })
    }

    /// The progress thread makes no call, so what it sends names the program's latest as its cause.
    pub fn stand_in(&self, thread: &Thread) {
        let [call, since] = self.own_latest.each_ref().map(|it| it.load(Relaxed));
        if since > thread.cause.get().1 {
            thread.cause.set((call, since));
        }
        thread.began.set(self.clock.now());
    }

    /// A call that a callback makes is a part of the call that it is inside.
    #[inline(always)]
    pub fn begin(&self, thread: &Thread, Site { number, role }: Site) {
        if thread.depth.replace(thread.depth.get() + 1) > 0 {
            return;
        }
        let (now, site) = (self.clock.now(), if number < SITES { number } else { 0 });
        if now > thread.delay.get().1 {
            let gap = now.saturating_sub(thread.began.get());
            thread.delay.set((thread.site.get(), now + (gap / 8).min(LONGEST_ECHO)));
        }
        let (ended, mut began, mut since) = (thread.ended_in_vain.take(), now, now);
        if role.is_poll && now.wrapping_sub(ended) < TIGHT_LOOP {
            (began, since) = (ended, thread.cause.get().1);
        }
        thread.site.set(site);
        thread.cause.set((self.call_of(thread).to_bits(), since));
        self.own_latest[0].store(thread.cause.get().0, Relaxed);
        self.own_latest[1].store(since, Relaxed);
        thread.role.set(role);
        thread.began.set(began);
        thread.bytes.set(0);
        thread.was_idle.set(false);
        if thread.number() > 0 {
            self.sheet.share_between_threads();
        }
        if self.sheet.is_running() {
            self.sheet.set_under_way(thread.number(), site, began);
        }
    }

    #[inline(always)]
    pub fn end(&self, thread: &Thread, entry: &Entry) -> Cost {
        if thread.depth.replace(thread.depth.get().saturating_sub(1)) != 1 {
            return Cost::default();
        }
        let (now, site, role) = (self.clock.now(), thread.site.get(), thread.role.get());
        self.sheet.set_under_way(thread.number(), site, 0);
        if role.moves >= Moves::File || !self.sheet.is_running() {
            return self.end_rare_call(thread, entry, now);
        }
        self.count_call(thread, now)
    }

    #[cold]
    fn end_rare_call(&self, thread: &Thread, entry: &Entry, now: u64) -> Cost {
        let moves = thread.role.get().moves;
        if !self.sheet.is_running() {
            if moves == Moves::Init {
                self.sheet.start(now);
                thread.began.set(now);
            }
            return Cost::default();
        }
        thread.bytes.set(if moves == Moves::File { file_bytes(entry) } else { 0 });
        if moves == Moves::Finalize {
            self.sheet.finish(self.call_of(thread), now);
        }
        self.count_call(thread, now)
    }

    #[inline(always)]
    fn count_call(&self, thread: &Thread, now: u64) -> Cost {
        let (began, first_poll) = (thread.began.get(), thread.first_poll.get());
        let (time, bytes) = (now.saturating_sub(began), thread.bytes.get());
        let mut cost = Cost { bytes, ..Cost::default() };
        let is_in_vain = thread.was_idle.get() && thread.role.get().is_poll;
        let since = if first_poll == 0 { began } else { first_poll };
        let waiting = if is_in_vain && self.latest_of_all.load(Relaxed) <= since {
            thread.polled_in_vain(now);
            time
        } else if time >= SHORTEST_WAIT || is_in_vain || first_poll != 0 {
            self.waiting(thread, now, &mut cost)
        } else {
            0
        };
        self.sheet.add_call(thread.site.get(), time, bytes, waiting);
        cost
    }

    /// How much of the call that ends `now` was waiting. Its cause goes in the sheet, and in `cost`.
    #[inline(never)]
    fn waiting(&self, thread: &Thread, now: u64, cost: &mut Cost) -> u64 {
        let (site, role, began) = (thread.site.get(), thread.role.get(), thread.began.get());
        let (time, first_poll) = (now.saturating_sub(began), thread.first_poll.get());
        let awaited = Arrival::ALL.into_iter().filter(|&arrival| role.awaits(arrival));
        let latest =
            awaited.map(|it| self.latest[it as usize].each_ref().map(|it| it.load(Relaxed)));
        let [call, entered] = latest.max_by_key(|[_, time]| *time).unwrap_or_default();
        cost.call = RemoteCall::from_bits(call);
        if first_poll != 0 && entered > first_poll {
            for (site, time) in thread.take_polls().into_iter().filter(|poll| poll.1 > 0) {
                self.sheet.add_wait(site, cost.call, time);
                cost.waited += time;
            }
        } else if role.is_poll && thread.was_idle.get() && entered <= began {
            thread.polled_in_vain(now);
            return time;
        }
        let late = Some(entered.saturating_sub(began).min(time)).filter(|&it| it >= SHORTEST_WAIT);
        late.iter().for_each(|&late| self.sheet.add_wait(site, cost.call, late));
        let (late, (rank, held_up)) = (late.unwrap_or(0), thread.held_up.take());
        let held_up = if role.awaits(Arrival::Answer) { held_up.min(time - late) } else { 0 };
        if held_up > 0 {
            let call = RemoteCall { rank, site: 0, after: 0 };
            self.sheet.add_wait(site, call, held_up);
            cost.call = if held_up > late { call } else { cost.call };
        }
        cost.waited += late + held_up;
        late + held_up
    }

    #[inline(always)]
    fn call_of(&self, thread: &Thread) -> RemoteCall {
        RemoteCall {
            rank: self.rank.load(Relaxed),
            site: thread.site.get(),
            after: thread.delay.get().0,
        }
    }
}

/// What a call on a file was asked to read or write.
fn file_bytes(entry: &Entry) -> u64 {
    let bytes = || {
        let (count, datatype) = (entry.argument("count")?, entry.argument("datatype")?);
        let size = Process::lock().rank()?.datatypes.peek(MPI_Datatype(datatype))?.layout.size();
        u64::try_from(count as isize).ok()?.checked_mul(size as u64)
    };
    bytes().unwrap_or(0)
}
