//! How long a waiting rank spins, yields and sleeps.
//!
//! Spinning answers fastest, but wastes a core that another rank may need. So a rank spins briefly,
//! and not at all when ranks outnumber cores; then offers its core between looks; then sleeps.

use std::cell::Cell;
use std::time::{Duration, Instant};

use glass_btl::{Result, Runtime};
use glass_os as os;
use glass_runtime::mca::{Kind, Param};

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
const GO_HOME_EVERY: Duration = Duration::from_millis(20);
/// A yield this long went to another process.
const REAL_YIELD: Duration = Duration::from_micros(10);
/// A yield this long went to a process that computes for whole time slices.
const SLOW_YIELD: Duration = Duration::from_millis(1);
/// Reading the clock costs more than a look at a ring.
const SPINS_PER_CLOCK_READING: u32 = 32;
/// On a crowded host most waits end within so many yields, and read no clock.
const UNTIMED_YIELDS: u32 = 2;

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
    /// This rank's place among those of its host, and their number.
    seat: Option<(usize, usize)>,
    went_home: Cell<Instant>,
    yields: Cell<u32>,
    no_yields_until: Cell<Instant>,
}

impl Patience {
    pub fn new(runtime: &Runtime) -> Result<Patience> {
        let sharers = runtime.modex.local_size().filter(|&ranks| ranks > 1);
        Ok(Patience {
            seat: runtime.modex.local_rank().zip(sharers),
            went_home: Cell::new(Instant::now()),
            yields: Cell::new(0),
            no_yields_until: Cell::new(Instant::now()),
            crowded: runtime.modex.is_crowded() || runtime.params.flag(&YIELD_WHEN_IDLE)?,
            sleep_after: Duration::from_micros(runtime.params.size(&SLEEP_AFTER)? as u64),
        })
    }

    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.crowded
    }

    /// The kernel spreads waiting ranks unevenly, and parts neighbours, who talk most. So an idle
    /// rank that shares its core now and then goes back to the one that its number suggests.
    fn go_home(&self, now: Instant) {
        if let Some((place, ranks)) = self.seat
            && now - self.went_home.get() >= GO_HOME_EVERY
        {
            self.went_home.set(now);
            os::move_to_core_of(place, ranks);
        }
    }

    #[inline]
    pub fn back_from_untimed_yield(&self) {
        self.yields.update(|yields| (yields + 1) % SPINS_PER_CLOCK_READING);
        if self.yields.get() == 0 {
            self.go_home(Instant::now());
        }
    }

    #[inline]
    pub fn begin(&self) -> Idling<'_> {
        let untimed = if self.crowded { UNTIMED_YIELDS } else { SPINS_PER_CLOCK_READING };
        Idling { patience: self, untimed, since: None, yielded_at: None, took_over: false }
    }
}

/// One stretch of time in which nothing has moved.
pub(super) struct Idling<'a> {
    patience: &'a Patience,
    /// Looks to go before the clock is read.
    untimed: u32,
    since: Option<Instant>,
    yielded_at: Option<Instant>,
    took_over: bool,
}

impl Idling<'_> {
    #[inline]
    pub fn reset(&mut self) {
        *self = self.patience.begin();
    }

    #[inline]
    pub fn next(&mut self) -> Idle {
        if self.untimed > 0 {
            self.untimed -= 1;
            return if self.patience.crowded { Idle::Yield } else { Idle::Spin };
        }
        self.next_by_the_clock()
    }

    pub fn since(&self) -> Instant {
        self.since.unwrap_or_else(Instant::now)
    }

    #[inline(never)]
    fn next_by_the_clock(&mut self) -> Idle {
        let (patience, now) = (self.patience, Instant::now());
        let waited = now - *self.since.get_or_insert(now);
        let sleep_after =
            if now < patience.no_yields_until.get() { SPIN_FOR } else { patience.sleep_after };
        if !self.took_over && waited >= TAKE_OVER_AFTER.min(sleep_after) {
            self.took_over = true;
            Idle::TakeOver
        } else if waited >= sleep_after {
            Idle::Sleep
        } else if waited >= SPIN_FOR || patience.crowded {
            self.yielded_at = Some(now);
            Idle::Yield
        } else {
            self.untimed = SPINS_PER_CLOCK_READING;
            Idle::Spin
        }
    }

    /// Beside a busy process, each yield loses a whole time slice, but a sleeper that is woken gets
    /// the core at once. So after a slow yield the rank sleeps instead, for a while. On a crowded
    /// host slow yields are normal: they go to the job's own ranks.
    #[inline(never)]
    pub fn back_from_yield(&self) {
        let patience = self.patience;
        let Some(then) = self.yielded_at else { return patience.back_from_untimed_yield() };
        if patience.crowded {
            return patience.go_home(then);
        }
        let away = then.elapsed();
        if away >= REAL_YIELD {
            patience.go_home(then);
        }
        if away >= SLOW_YIELD {
            patience.no_yields_until.set(then + away + 16 * SLOW_YIELD);
        }
    }
}
