//! Making a [`Progress`], and reading the wait loop's rows of the tuning table.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use glass_btl::{Result, Runtime};
use glass_runtime::mca::{Param, Source};
use glass_runtime::tuning::{SLEEP_AFTER, SLOW_YIELD, SPIN_FOR, TAKE_OVER_AFTER, YIELD_WHEN_IDLE};

use super::contention::Contention;
use super::{Backoff, Progress, Tasks, outside};
use crate::Pml;

pub(crate) const PARAMS: [Param; 5] =
    [SPIN_FOR, TAKE_OVER_AFTER, SLEEP_AFTER, SLOW_YIELD, YIELD_WHEN_IDLE];

impl Progress {
    /// Wraps a PML. [`open`](crate::open) also chooses one.
    pub fn new(runtime: Rc<Runtime>, pml: Box<dyn Pml>) -> Result<Rc<Progress>> {
        Ok(Rc::new(Progress {
            pml,
            backoff: Backoff::new(&runtime)?,
            runtime,
            tasks: Tasks::default(),
            ticks: Cell::new(0),
            polls: Default::default(),
            watchers: RefCell::default(),
            watcher_moved: Cell::new(false),
            pollers: RefCell::default(),
            outside: outside::Outside::default(),
            stall_hooks: RefCell::default(),
            threads: OnceCell::new(),
        }))
    }

    /// Puts another PML in front of the chosen one, to watch it.
    pub fn wrap_pml(self, wrap: impl FnOnce(Box<dyn Pml>) -> Box<dyn Pml>) -> Progress {
        Progress { pml: wrap(self.pml), ..self }
    }
}

impl Backoff {
    fn new(Runtime { params, modex, .. }: &Runtime) -> Result<Backoff> {
        let time = |param| params.size(param).map(|micros| Duration::from_micros(micros as u64));
        let (always_yields, sleep_after) = (params.flag(&YIELD_WHEN_IDLE)?, time(&SLEEP_AFTER)?);
        let is_oversubscribed = always_yields || modex.is_crowded();
        let applies = |param| !is_oversubscribed || *params.source(param) != Source::Default;
        let spins = applies(&SPIN_FOR) && !always_yields;
        Ok(Backoff {
            is_oversubscribed,
            spin_for: if spins { time(&SPIN_FOR)? } else { Duration::ZERO },
            take_over_after: time(&TAKE_OVER_AFTER)?,
            sleep_after,
            contention: Contention::new(time(&SLOW_YIELD)?, !applies(&SLOW_YIELD)),
        })
    }
}
