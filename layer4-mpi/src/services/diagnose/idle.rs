//! Saying that this rank waits or polls with nothing moving, whether or not that can be proved.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::rc::Weak;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use glass_pml::{Stall, TESTS_PER_HOOK, Traffic};
use glass_report::diagnosis::{DEADLOCK_REPORTS, IDLE_NOTICE, Statement, WHERE_AFTER};
use glass_report::hang::Waiting;
use glass_runtime::mca::Params;

use super::evidence::{Doubt, may_hear_from_other_jobs};
use super::{Communicators, alone, glimpse, needs, stall, tell};
use crate::base::error::Result;
use crate::objects::rank::Rank;
use crate::services::observe::with_current;

/// Shorter waits are not reported. It has no bearing on whether a verdict is right.
pub const QUIET_FOR: Duration = Duration::from_millis(500);
const BETWEEN_LOOKS_AT_POLLS: Duration = Duration::from_millis(100);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// A loop that computes for longer than this between two tests is not only polling.
const WORK_PER_POLL: Duration = Duration::from_micros(20);
const WORK_PER_SLEEP: Duration = Duration::from_micros(200);
const WORK_PER_LOOK: Duration = Duration::from_millis(2);
/// Other threads are not working if they use less than one part in so many of a core.
const IDLE_SHARE: u32 = 20;
/// Another job may well be computing, so a rank that may hear from one waits so many times as long.
const PATIENCE_WITH_OTHERS: u32 = 12;
/// How their names start. A flush of a window tests too, but stores may be moving data meanwhile.
const POLLS: [&str; 6] =
    ["MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Parrived", "MPI_Request_get", "MPI_Win_test"];

pub struct Idleness {
    notice_after: Option<Duration>,
    print_after: Option<Duration>,
    /// Calls of the hook for polls since the last look, and the time of the next.
    hooks: Cell<u32>,
    next_look: Cell<Instant>,
    stretch: RefCell<Stretch>,
}

/// A time in which nothing moves.
struct Stretch {
    number: u64,
    sign: Option<Sign>,
    since: Instant,
    /// The clock and [`work`], at the last look.
    looked: (Instant, f64),
    next_word: Instant,
    was_printed: bool,
}

/// It stays the same throughout a stretch.
#[derive(PartialEq)]
enum Sign {
    Stalled(Instant),
    /// Collectives over shared memory send no fragments, so they are counted too.
    Polling(Option<Traffic>, u64),
}

impl Idleness {
    pub fn new(params: &Params) -> Result<Idleness> {
        let time = |seconds| (seconds > 0).then(|| Duration::from_secs(seconds as u64));
        let wants_reports = params.flag(&DEADLOCK_REPORTS)?;
        Ok(Idleness {
            notice_after: time(params.size(&IDLE_NOTICE)?).filter(|_| wants_reports),
            print_after: time(params.size(&WHERE_AFTER)?),
            hooks: Cell::new(0),
            next_look: Cell::new(Instant::now()),
            stretch: RefCell::new(Stretch::new(0, None, Instant::now())),
        })
    }

    /// Returns how long the rank may sleep.
    pub fn stalled(
        &self,
        rank: &Rank,
        stall: Stall,
        doubt: Option<Doubt>,
        is_asked: bool,
    ) -> Duration {
        let stretch = &mut *self.stretch.borrow_mut();
        stretch.go_on(Sign::Stalled(stall.since), stall.since);
        let is_due = stretch.next_word <= Instant::now();
        if is_due || is_asked {
            let is_working = doubt == Some(Doubt::Threads)
                && stretch.has_worked(stretch.looked.0.elapsed() / IDLE_SHARE);
            let patience = match doubt {
                _ if is_working => None,
                Some(Doubt::Debugger) => None,
                Some(Doubt::Outside) => self.notice_after.map(|it| it * PATIENCE_WITH_OTHERS),
                _ => self.notice_after,
            };
            let mut waiting = stretch.waiting(rank, stall.is_in_launcher_barrier, patience);
            waiting.doubt = doubt.map(|doubt| doubt.in_words().into());
            self.say(rank, stretch, waiting);
        }
        stretch.next_word.saturating_duration_since(Instant::now())
    }

    /// Some more tests have found nothing.
    pub fn polled(&self, rank: &Weak<Rank>) {
        self.hooks.update(|hooks| hooks.saturating_add(1));
        let now = Instant::now();
        if now >= self.next_look.get()
            && let Some(rank) = rank.upgrade()
        {
            self.next_look.set(now + BETWEEN_LOOKS_AT_POLLS);
            self.look_at_polls(&rank, now);
        }
    }

    fn look_at_polls(&self, rank: &Rank, now: Instant) {
        let stretch = &mut *self.stretch.borrow_mut();
        let calls = Communicators::of(rank).0.iter().map(|it| it.collective_calls.get()).sum();
        let is_poll = with_current(|entry| POLLS.iter().any(|it| entry.name().starts_with(it)));
        let has_worked = stretch.has_worked(WORK_PER_POLL * TESTS_PER_HOOK * self.hooks.take());
        if has_worked || is_poll != Some(true) {
            stretch.sign = None;
        }
        stretch.go_on(Sign::Polling(rank.progress.pml().traffic(), calls), now);
        if now - stretch.since >= QUIET_FOR
            && (stall::read_requests().0 || stretch.next_word <= now)
        {
            let factor = if may_hear_from_other_jobs(rank) { PATIENCE_WITH_OTHERS } else { 1 };
            let waiting = stretch.waiting(rank, false, self.notice_after.map(|it| it * factor));
            self.say(rank, stretch, waiting);
        }
    }

    fn say(&self, rank: &Rank, stretch: &mut Stretch, waiting: Waiting) {
        let lasted = stretch.since.elapsed();
        if self.print_after.is_some_and(|it| it <= lasted) && !stretch.was_printed {
            stretch.was_printed = true;
            let verb = if waiting.is_polling { "polled" } else { "waited" };
            alone::print(rank, &format!("has {verb} for {:.0} s", waiting.seconds), &waiting.wait);
        }
        // It speaks again at each time that the user set, and in between ever more rarely.
        let times = [self.notice_after, self.print_after].into_iter().flatten();
        let pause = (lasted / 4).clamp(2 * QUIET_FOR, LONGEST_SILENCE);
        let pause = times.filter_map(|time| time.checked_sub(lasted)).fold(pause, Duration::min);
        stretch.next_word = Instant::now() + pause;
        tell(&Statement::Waiting(waiting));
    }
}

impl Stretch {
    fn new(number: u64, sign: Option<Sign>, since: Instant) -> Stretch {
        let looked = (Instant::now(), work());
        Stretch { number, sign, since, looked, next_word: since + QUIET_FOR, was_printed: false }
    }

    /// Begins another stretch, unless the sign is the same.
    fn go_on(&mut self, sign: Sign, since: Instant) {
        if self.sign.as_ref() != Some(&sign) {
            *self = Stretch::new(self.number + 1, Some(sign), since);
        }
    }

    /// Has the process computed since the last look, for longer than `allowed`?
    fn has_worked(&mut self, allowed: Duration) -> bool {
        let (_, used) = std::mem::replace(&mut self.looked, (Instant::now(), work()));
        self.looked.1 - used > (allowed + WORK_PER_LOOK).as_secs_f64()
    }

    fn waiting(&self, rank: &Rank, is_finalizing: bool, patience: Option<Duration>) -> Waiting {
        let (lasted, backlog) = (self.since.elapsed(), rank.progress.pml().backlog());
        Waiting {
            stretch: self.number,
            seconds: lasted.as_secs_f32(),
            is_polling: matches!(self.sign, Some(Sign::Polling(..))),
            is_main_thread: glimpse::is_main_thread(),
            is_overdue: patience.is_some_and(|patience| patience <= lasted),
            doubt: None,
            wait: needs::wait(rank, is_finalizing, &backlog.unwrap_or_default()),
        }
    }
}

/// The bits of the progress thread's share of [`work_of`] the process. It sleeps very often.
static WORK_OF_PROGRESS_THREAD: AtomicU64 = AtomicU64::new(0);

/// That thread calls it whenever it wakes.
pub fn note_work_of_progress_thread() {
    WORK_OF_PROGRESS_THREAD.store(work_of(libc::RUSAGE_THREAD).to_bits(), Relaxed);
}

/// That of all the program's threads.
fn work() -> f64 {
    work_of(libc::RUSAGE_SELF) - f64::from_bits(WORK_OF_PROGRESS_THREAD.load(Relaxed))
}

/// Processor time, less what sleeps may have cost. Only differences mean anything.
fn work_of(who: libc::c_int) -> f64 {
    // SAFETY: all zeros is a valid `rusage`, and the pointer is to a local.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let sleeps = usage.ru_nvcsw as f64 * WORK_PER_SLEEP.as_secs_f64();
    seconds(usage.ru_utime) + seconds(usage.ru_stime) - sleeps
}
