//! The policy of the wait loop: how long a rank spins, yields and sleeps.
//!
//! Spinning answers fastest, but wastes a core that another rank may need. So a rank spins briefly,
//! and not at all when ranks outnumber cores; then offers its core between looks; then sleeps.

use std::cell::Cell;
use std::time::{Duration, Instant};

use glass_btl::{Result, Runtime};
use glass_os as os;
use glass_runtime::mca::{Param, Source};
use glass_runtime::tuning::{
    MIGRATE, SLEEP_AFTER, SLOW_YIELD, SPIN_FOR, TAKE_OVER_AFTER, YIELD_WHEN_IDLE,
};

pub(crate) const PARAMS: [Param; 6] =
    [SPIN_FOR, TAKE_OVER_AFTER, SLEEP_AFTER, SLOW_YIELD, YIELD_WHEN_IDLE, MIGRATE];

/// Reading the clock costs more than a look at a ring.
const SPINS_PER_CLOCK_READING: u32 = 32;
/// After a slow yield, a rank does without yielding for so many times the limit of one.
const SLOW_YIELDS_AVOIDED: u32 = 16;

/// What to do after a look that found nothing.
pub(super) enum Pause {
    Spin,
    Yield,
    TakeOver,
    Sleep { since: Instant },
}

pub(super) struct Backoff {
    is_oversubscribed: bool,
    spin_for: Duration,
    take_over_after: Duration,
    sleep_after: Duration,
    slow_yield: Option<Duration>,
    no_yields_until: Cell<Option<Instant>>,
    place: Option<(usize, usize)>,
    migrated: Cell<Option<Instant>>,
    yields: Cell<u32>,
}

impl Backoff {
    pub fn new(Runtime { params, modex, .. }: &Runtime) -> Result<Backoff> {
        let time = |param| params.size(param).map(|micros| Duration::from_micros(micros as u64));
        let (always_yields, sleep_after) = (params.flag(&YIELD_WHEN_IDLE)?, time(&SLEEP_AFTER)?);
        let is_oversubscribed = always_yields || modex.is_crowded();
        let applies = |param| !is_oversubscribed || *params.source(param) != Source::Default;
        let spins = applies(&SPIN_FOR) && !always_yields;
        let sharers = modex.local_size().filter(|&ranks| ranks > 1);
        Ok(Backoff {
            is_oversubscribed,
            spin_for: if spins { time(&SPIN_FOR)? } else { Duration::ZERO },
            take_over_after: time(&TAKE_OVER_AFTER)?,
            sleep_after,
            // On an oversubscribed host slow yields are normal: they go to the job's own ranks.
            slow_yield: Some(time(&SLOW_YIELD)?).filter(|it| !it.is_zero() && applies(&SLOW_YIELD)),
            no_yields_until: Cell::new(None),
            place: if params.flag(&MIGRATE)? { modex.local_rank().zip(sharers) } else { None },
            migrated: Cell::new(None),
            yields: Cell::new(0),
        })
    }

    #[inline]
    pub fn is_oversubscribed(&self) -> bool {
        self.is_oversubscribed
    }

    fn migrate(&self, now: Instant) {
        if let Some((place, ranks)) = self.place
            && self.migrated.get().is_none_or(|then| now - then >= Duration::from_millis(20))
        {
            self.migrated.set(Some(now));
            os::move_to_core_of(place, ranks);
        }
    }

    #[inline]
    pub fn count_yield(&self) {
        self.yields.update(|yields| (yields + 1) % SPINS_PER_CLOCK_READING);
        if self.yields.get() == 0 {
            self.migrate(Instant::now());
        }
    }

    #[inline]
    pub fn begin(&self) -> Idle<'_> {
        let spins = if self.spin_for.is_zero() { 0 } else { SPINS_PER_CLOCK_READING };
        Idle { backoff: self, spins, since: None, yielded_at: None, took_over: false }
    }
}

/// One stretch of time in which nothing has moved.
pub(super) struct Idle<'a> {
    backoff: &'a Backoff,
    /// Spins to go before the clock is read.
    spins: u32,
    since: Option<Instant>,
    /// When the last pause began, if it was a yield.
    yielded_at: Option<Instant>,
    took_over: bool,
}

impl Idle<'_> {
    #[inline]
    pub fn next(&mut self) -> Pause {
        if self.spins == 0 {
            return self.next_by_the_clock();
        }
        self.spins -= 1;
        Pause::Spin
    }

    // ANCHOR: backoff
    #[inline(never)]
    fn next_by_the_clock(&mut self) -> Pause {
        let (backoff, now) = (self.backoff, Instant::now());
        let since = *self.since.get_or_insert(now);
        let waited = now - since;
        let sleep_after = if self.may_yield(now) { backoff.sleep_after } else { backoff.spin_for };
        if !self.took_over && waited >= backoff.take_over_after.min(sleep_after) {
            self.took_over = true;
            Pause::TakeOver
        } else if waited >= sleep_after {
            Pause::Sleep { since }
        } else if waited >= backoff.spin_for {
            self.yielded_at = Some(now);
            backoff.migrate(now);
            Pause::Yield
        } else {
            self.spins = SPINS_PER_CLOCK_READING;
            Pause::Spin
        }
    }
    // ANCHOR_END: backoff

    /// Beside a busy process, each yield loses a whole time slice, but a sleeper that is woken gets
    /// the core at once. So after a slow yield the rank sleeps instead, for a while.
    fn may_yield(&mut self, now: Instant) -> bool {
        self.backoff.no_yields_until.get().is_none_or(|until| now >= until)
    }

    #[inline(never)]
    pub fn yielded(&mut self) {
        if let (Some(then), Some(slow)) = (self.yielded_at.take(), self.backoff.slow_yield)
            && then.elapsed() >= slow
        {
            self.backoff.no_yields_until.set(Some(Instant::now() + SLOW_YIELDS_AVOIDED * slow));
        }
    }
}
