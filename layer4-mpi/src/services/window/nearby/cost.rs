//! Who is quicker at an access: the kernel, or the target?
//!
//! The kernel must find and pin the target's pages anew for each run. The target needs only a
//! copy, but must be told, and must be in MPI and on a core.

use std::cell::Cell;
use std::io;
use std::time::{Duration, Instant};

use glass_btl::Runtime;
use glass_os::Span;
use glass_runtime::tuning::{WIN_ASK_ABOVE, WIN_ASK_TARGET, WIN_CROWDED_ASK_ABOVE};

use crate::base::error::Result;
use crate::services::window::action::Access;
use crate::services::window::footprint::Footprint;

/// The kernel's other costs, roughly. Only the proportions need be right.
const RUNS_PER_CALL: usize = 4;
const BYTES_PER_NANOSECOND: usize = 10;
/// So many short copies are timed. The first ones find the caches cold.
const SAMPLES: u8 = 8;
const LONGEST_SAMPLE: usize = 4 << 10;
/// Until then it is taken to be quick, so that the kernel gets the first short copies.
const GUESS: Duration = Duration::from_nanos(500);

/// What a short copy by the kernel takes. It differs fourfold between machines, so it is measured,
/// once for all of a rank's windows.
#[derive(Default)]
pub struct CallTime {
    least: Cell<Duration>,
    samples: Cell<u8>,
}

impl CallTime {
    /// Runs a system call that copies these `runs`.
    #[inline]
    pub fn observe(&self, runs: &[Span], call: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        if self.samples.get() == SAMPLES || runs.iter().any(|run| run.len > LONGEST_SAMPLE) {
            return call();
        }
        let start = Instant::now();
        call().inspect(|()| self.note(start.elapsed(), runs.len()))
    }

    fn note(&self, time: Duration, runs: usize) {
        let of_one_run = time * (RUNS_PER_CALL + 1) as u32 / (RUNS_PER_CALL + runs) as u32;
        let is_first = self.samples.replace(self.samples.get() + 1) == 0;
        self.least.update(|least| if is_first { of_one_run } else { least.min(of_one_run) });
    }

    #[inline]
    fn nanoseconds(&self) -> usize {
        (if self.samples.get() == SAMPLES { self.least.get() } else { GUESS }).as_nanos() as usize
    }
}

/// The nanoseconds that the kernel would take over some accesses.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Cost(pub usize);

impl Cost {
    /// Puts and gets that `follow` others share a system call with them.
    // ANCHOR: cost
    #[inline]
    pub fn of(footprint: Footprint, access: Access, follows: bool, call: &CallTime) -> Cost {
        let runs =
            footprint.count() + if follows && !access.is_atomic() { 0 } else { RUNS_PER_CALL };
        let per_run = call.nanoseconds() / (RUNS_PER_CALL + 1);
        let copy = runs * per_run + footprint.len() / BYTES_PER_NANOSECOND;
        // Anything else is read, combined and written back.
        Cost(if access.copied().is_some() { copy } else { 2 * copy })
    }
    // ANCHOR_END: cost

    /// The share of this, for `len` bytes, that one batch with `room` would carry.
    #[inline]
    pub fn per_batch(self, len: usize, room: usize) -> Cost {
        if len <= room { self } else { Cost(self.0 / len.div_ceil(room)) }
    }

    /// Above this, a batch is offered to its target.
    pub fn worth_asking(Runtime { params, modex, .. }: &Runtime) -> Result<Cost> {
        let limit = if modex.is_crowded() { &WIN_CROWDED_ASK_ABOVE } else { &WIN_ASK_ABOVE };
        Ok(Cost(if params.flag(&WIN_ASK_TARGET)? { params.size(limit)? } else { usize::MAX }))
    }

    /// How long to wait for the target. If it never comes, the whole takes at most three times as
    /// long as it might have.
    pub fn patience(self) -> Duration {
        Duration::from_nanos(2 * self.0 as u64)
    }
}

#[test]
fn the_time_of_a_call_is_the_least_of_the_first_short_copies_that_succeed() {
    let (time, span) = (CallTime::default(), |len| Span { start: 0, len });
    time.observe(&[span(8)], || Err(io::ErrorKind::PermissionDenied.into())).unwrap_err();
    time.observe(&[span(LONGEST_SAMPLE + 1)], || Ok(())).unwrap();
    time.note(Duration::from_nanos(3200), 6);
    (2..SAMPLES).for_each(|_| time.note(Duration::from_nanos(9000), 1));
    assert_eq!(time.nanoseconds(), 500);
    time.note(Duration::from_nanos(1700), 1);
    time.observe(&[span(8)], || Ok(())).unwrap();
    assert_eq!(time.nanoseconds(), 1600);
}
