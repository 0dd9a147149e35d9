//! How long a waiting rank spins, yields and sleeps.
//!
//! Spinning answers fastest, but wastes a core that another rank may need. So a rank spins briefly,
//! and not at all when ranks outnumber cores; then offers its core between looks; then sleeps.

use std::time::{Duration, Instant};

use glass_btl::mca::{Kind, Param};
use glass_btl::{Result, Runtime};

const SLEEP_AFTER: Param = Param {
    name: "pml_base_sleep_after",
    default: "2000",
    kind: Kind::Int(0, 1 << 40),
    level: 5,
    help: "Microseconds with nothing to do after which a waiting rank sleeps in the kernel.",
};
const YIELD_WHEN_IDLE: Param = Param {
    name: "mpi_yield_when_idle",
    default: "false",
    kind: Kind::Bool,
    level: 5,
    help: "Never spin, even if every rank seems to have a core of its own.",
};
pub(crate) const PARAMS: [Param; 2] = [SLEEP_AFTER, YIELD_WHEN_IDLE];

const SPIN_FOR: Duration = Duration::from_micros(20);
const TAKE_OVER_AFTER: Duration = Duration::from_micros(200);
/// Reading the clock costs more than a look at a ring.
const SPINS_PER_CLOCK_READING: u32 = 32;

/// What to do after a look that found nothing.
pub(super) enum Idle {
    Spin,
    Yield,
    TakeOver,
    Sleep,
}

pub(super) struct Patience {
    crowded: bool,
    sleep_after: Duration,
}

impl Patience {
    pub fn new(runtime: &Runtime) -> Result<Patience> {
        Ok(Patience {
            crowded: runtime.modex.is_crowded() || runtime.params.flag(&YIELD_WHEN_IDLE)?,
            sleep_after: Duration::from_micros(runtime.params.size(&SLEEP_AFTER)? as u64),
        })
    }

    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.crowded
    }

    #[inline]
    pub fn begin(&self) -> Idling<'_> {
        let spins = if self.crowded { 0 } else { SPINS_PER_CLOCK_READING };
        Idling { patience: self, spins, since: None, took_over: false }
    }
}

/// One stretch of time in which nothing has moved.
pub(super) struct Idling<'a> {
    patience: &'a Patience,
    spins: u32,
    since: Option<Instant>,
    took_over: bool,
}

impl Idling<'_> {
    #[inline]
    pub fn reset(&mut self) {
        *self = self.patience.begin();
    }

    #[inline]
    pub fn next(&mut self) -> Idle {
        if self.spins > 0 {
            self.spins -= 1;
            return Idle::Spin;
        }
        self.next_by_the_clock()
    }

    fn next_by_the_clock(&mut self) -> Idle {
        let now = Instant::now();
        let waited = now - *self.since.get_or_insert(now);
        if !self.took_over && waited >= TAKE_OVER_AFTER.min(self.patience.sleep_after) {
            self.took_over = true;
            Idle::TakeOver
        } else if waited >= self.patience.sleep_after {
            Idle::Sleep
        } else if waited >= SPIN_FOR || self.patience.crowded {
            Idle::Yield
        } else {
            self.spins = SPINS_PER_CLOCK_READING;
            Idle::Spin
        }
    }
}
