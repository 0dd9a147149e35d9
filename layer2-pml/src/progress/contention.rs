//! Is another program busy on this core?
//!
//! Beside one, each yield loses a whole time slice, but a sleeper that is woken gets the core at once.
//! So a rank that finds its yields slow sleeps instead, for a *spell*.

use std::cell::Cell;
use std::time::Duration;

use glass_os::{self as os, Instant};

/// The first spell is so many times the limit of a slow yield. Each next one is four times the last.
const FIRST_SPELL: u32 = 16;
const MOST_GROWTHS: u32 = 3;
/// Among ranks that share cores, a spell needs so many slow yields in a row that starve the rank.
const STARVING_YIELDS: u32 = 3;
/// One starves it if, since the last, it has had few quick yields and hardly any processor time.
const FEW_YIELDS: u32 = 16;
const HARDLY_ANY: u32 = 32;
/// After so many quick yields in a row, only one in every few is timed.
const MANY_YIELDS: u32 = 256;
const YIELDS_PER_TIMING: u32 = 8;

#[derive(Default)]
pub(super) struct Contention {
    /// How long a slow yield takes. With none, the rank always yields.
    slow: Option<Duration>,
    /// Do ranks share cores, so that one slow yield proves nothing?
    is_wary: bool,
    spell_ends: Cell<Option<Instant>>,
    quick_yields: Cell<u32>,
    starving_yields: Cell<u32>,
    /// When the last slow yield ended, and the thread's processor time then.
    last_slow: Cell<Option<(Instant, Duration)>>,
}

impl Contention {
    pub fn new(slow: Duration, is_wary: bool) -> Contention {
        let slow = Some(slow).filter(|it| !it.is_zero());
        Contention { slow, is_wary, ..Contention::default() }
    }

    #[inline]
    pub fn may_yield(&self) -> bool {
        // The end of a spell is forgotten once it has passed, which spares reading the clock.
        self.spell_ends.update(|end| end.filter(|&end| Instant::now() < end));
        self.spell_ends.get().is_none()
    }

    /// Runs `yield_core`, and learns from how long it takes.
    #[inline]
    pub fn time(&self, yield_core: impl FnOnce()) {
        let began = (!self.trusts_next_yield()).then(Instant::now);
        yield_core();
        began.inspect(|&began| self.yielded(began));
    }

    /// May the next yield pass for a quick one, unseen? Timing it adds a twentieth to a crowded barrier.
    #[inline]
    fn trusts_next_yield(&self) -> bool {
        let quick = self.quick_yields.get();
        let trusts = quick >= MANY_YIELDS && !quick.is_multiple_of(YIELDS_PER_TIMING);
        self.quick_yields.set(quick.wrapping_add(trusts.into()));
        trusts
    }

    #[inline(never)]
    fn yielded(&self, began: Instant) {
        let now = Instant::now();
        match self.slow.filter(|&slow| now - began >= slow) {
            Some(slow) => self.yielded_slowly(slow, now, os::processor_time()),
            None => self.quick_yields.update(|yields| yields.wrapping_add(1)),
        }
    }

    /// If ranks share cores, a yield is slow too while they compute. But then this rank has had its
    /// own turns, or has had a run of quick yields since.
    #[cold]
    fn yielded_slowly(&self, slow: Duration, now: Instant, used: Duration) {
        let has_had_little = |(then, used_then): (Instant, Duration)| {
            used.saturating_sub(used_then) * HARDLY_ANY < now - then
        };
        // A spell that has just ended gave it turns, which prove nothing.
        let is_hungry = self.last_slow.replace(Some((now, used))).is_some_and(has_had_little)
            || self.starving_yields.get() >= STARVING_YIELDS;
        let starves = self.quick_yields.take() < FEW_YIELDS && is_hungry;
        self.starving_yields.update(|yields| if starves { yields.saturating_add(1) } else { 0 });
        let growths = match self.is_wary {
            true => self.starving_yields.get().checked_sub(STARVING_YIELDS),
            false => Some(0),
        };
        let spell = |growths: u32| slow * FIRST_SPELL * 4_u32.pow(growths.min(MOST_GROWTHS));
        self.spell_ends.set(growths.map(|growths| now + spell(growths)));
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    /// The spell, in milliseconds, after each slow yield. Before it come so many quick yields and
    /// microseconds of work, and it takes 3 ms.
    fn spells(is_wary: bool, history: &[(u32, u64)]) -> Vec<u128> {
        let slow = Duration::from_millis(1);
        let contention = Contention::new(slow, is_wary);
        let (mut now, mut used) = (Instant::now(), Duration::ZERO);
        Vec::from_iter(history.iter().map(|&(quick_yields, work)| {
            let work = Duration::from_micros(work);
            (now, used) = (now + work + 3 * slow, used + work);
            contention.quick_yields.set(quick_yields);
            contention.yielded_slowly(slow, now, used);
            contention.spell_ends.get().map_or(0, |end| (end - now).as_millis())
        }))
    }

    #[test]
    fn a_rank_with_its_own_core_takes_any_slow_yield_for_a_stranger() {
        assert_eq!(spells(false, &[(500, 1000), (0, 5)]), [16, 16]);
    }

    #[test]
    fn spells_grow_beside_a_stranger_and_end_when_it_has_gone() {
        let mut history = [(2, 10); 9];
        history[8] = (500, 10);
        assert_eq!(spells(true, &history), [0, 0, 0, 16, 64, 256, 1024, 1024, 0]);
    }

    #[test]
    fn trust_never_outlasts_a_few_yields_or_a_slow_one() {
        let slow = Duration::from_millis(1);
        let contention = Contention::new(slow, true);
        let trusted = || (0..100).take_while(|_| contention.trusts_next_yield()).count();
        contention.quick_yields.set(MANY_YIELDS + 1);
        assert_eq!(trusted(), 7);
        contention.yielded_slowly(slow, Instant::now(), Duration::ZERO);
        contention.quick_yields.update(|yields| yields + 1);
        assert_eq!(trusted(), 0);
    }

    #[test]
    fn ranks_that_compute_are_no_strangers() {
        assert_eq!(spells(true, &[(0, 1000); 6]), [0; 6], "all compute between waits");
        assert_eq!(spells(true, &[(20, 40); 6]), [0; 6], "one computes, and then all talk");
    }
}
