//! The policy of the wait loop: how long a rank spins, yields and sleeps.
//!
//! Spinning answers fastest, but wastes a core that another rank may need. So a rank spins briefly,
//! and not at all when ranks outnumber cores; then offers its core between looks; then sleeps.

use std::time::Duration;

use glass_os::Instant;

use super::contention::Contention;

/// Reading the clock costs more than a look at a ring.
const SPINS_PER_CLOCK_READING: u32 = 32;

/// What to do after a look that found nothing.
pub(super) enum Pause {
    Spin,
    Yield,
    TakeOver,
    Sleep { since: Instant },
}

pub(super) struct Backoff {
    pub is_oversubscribed: bool,
    pub spin_for: Duration,
    pub take_over_after: Duration,
    pub sleep_after: Duration,
    pub contention: Contention,
}

impl Backoff {
    #[inline]
    pub fn begin(&self) -> Idle<'_> {
        let spins = if self.spin_for.is_zero() { 0 } else { SPINS_PER_CLOCK_READING };
        Idle { backoff: self, spins, since: None, took_over: false }
    }
}

/// One stretch of time in which nothing has moved.
pub(super) struct Idle<'a> {
    backoff: &'a Backoff,
    /// Spins to go before the clock is read.
    spins: u32,
    since: Option<Instant>,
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
        let may_yield = backoff.contention.may_yield();
        let sleep_after =
            if may_yield { backoff.sleep_after } else { backoff.spin_for.min(backoff.sleep_after) };
        if !self.took_over && waited >= backoff.take_over_after.min(sleep_after) {
            self.took_over = true;
            Pause::TakeOver
        } else if waited >= sleep_after {
            Pause::Sleep { since }
        } else if waited >= backoff.spin_for {
            Pause::Yield
        } else {
            self.spins = SPINS_PER_CLOCK_READING;
            Pause::Spin
        }
    }
    // ANCHOR_END: backoff
}
