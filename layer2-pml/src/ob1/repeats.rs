//! A buffer that is sent again and again: is it quicker to stream it, or to fetch it?
//!
//! If its sender leaves it unchanged, it stays in the cache of a receiver that fetches it, and no line
//! crosses between cores. If the sender writes it each time, fetching is far slower than streaming.
//! Nothing but the clock tells which is so. So after many offers of one buffer, a receiver times both.

use std::time::{Duration, Instant};

use glass_os as os;

use super::header::Offer;

/// Anything shorter is not worth a system call, and anything longer does not stay in a cache.
const LENGTHS: std::ops::Range<u64> = 16 << 10..os::OUTGROWS_CACHES as u64;
/// So many offers are streamed before the first trial.
const FIRST_WAIT: u32 = 16;
/// Each lost trial makes the wait eight times as long, up to this. A winner is retried as often.
const LONGEST_WAIT: u32 = 1024;
/// A fetch that is so many times slower than a stream would not win even from a warm cache.
const HOPELESS: u32 = 3;
/// The quickest of so many streams counts, since a sender may be held up in any one.
const STREAMS_TIMED: u32 = 4;

/// What a receiver remembers about one sender's latest buffer.
#[derive(Default)]
pub(super) struct Repeats {
    buffer: (u64, u64),
    phase: Phase,
    /// The wait before the next trial.
    wait: u32,
}

#[derive(Default)]
enum Phase {
    /// This buffer is not one to fetch.
    #[default]
    Streaming,
    Waiting {
        offers: u32,
    },
    Timing {
        streams: u32,
        since: Instant,
        quickest: Duration,
    },
    Fetching(Fetches),
}

#[derive(Default)]
struct Fetches {
    to_beat: Duration,
    latest: Option<Duration>,
    wins: u32,
    /// After a win, one slow fetch is put down to chance.
    is_excused: bool,
}

impl Repeats {
    /// An offer has matched. Should it be fetched? If `is_alone`, no other message is on its way.
    pub fn offered(&mut self, offer: Offer, is_alone: bool, now: impl Fn() -> Instant) -> bool {
        if self.buffer != (offer.address, offer.len) {
            let may_pay = offer.address != 0 && LENGTHS.contains(&offer.len);
            let phase = if may_pay { Phase::Waiting { offers: 0 } } else { Phase::Streaming };
            *self = Repeats { buffer: (offer.address, offer.len), phase, wait: FIRST_WAIT };
        }
        match &mut self.phase {
            Phase::Waiting { offers } if *offers < self.wait => *offers += 1,
            Phase::Waiting { .. } if is_alone => {
                self.phase = Phase::Timing { streams: 0, since: now(), quickest: Duration::MAX };
            }
            Phase::Timing { since, .. } if is_alone => *since = now(),
            _ => {}
        }
        matches!(self.phase, Phase::Fetching(_))
    }

    /// The last piece of a stream has come. The time of the next one starts here at the earliest.
    #[inline]
    pub fn streamed(&mut self, now: impl Fn() -> Instant) {
        if let Phase::Timing { streams, since, quickest } = self.phase {
            let (streams, now) = (streams + 1, now());
            let quickest = quickest.min(now - since);
            self.phase = match streams {
                STREAMS_TIMED => {
                    Phase::Fetching(Fetches { to_beat: quickest, ..Fetches::default() })
                }
                _ => Phase::Timing { streams, since: now, quickest },
            };
        }
    }

    /// A fetch took so long. The first few fill the cache, so none loses while they still get quicker.
    pub fn fetched(&mut self, time: Duration) {
        let Phase::Fetching(fetches) = &mut self.phase else { return };
        let is_warming = fetches.latest.replace(time).is_none_or(|before| time < before * 7 / 8);
        if time < fetches.to_beat {
            (fetches.wins, fetches.is_excused, self.wait) = (fetches.wins + 1, true, FIRST_WAIT);
            if fetches.wins == LONGEST_WAIT {
                self.phase = Phase::Waiting { offers: self.wait };
            }
        } else if fetches.wins == 0 && time > HOPELESS * fetches.to_beat {
            (self.phase, self.wait) = (Phase::Waiting { offers: 0 }, LONGEST_WAIT);
        } else if !is_warming && !std::mem::take(&mut fetches.is_excused) {
            if fetches.wins == 0 {
                self.wait = LONGEST_WAIT.min(8 * self.wait);
            }
            self.phase = Phase::Waiting { offers: 0 };
        }
    }

    /// The transport or the receiver's datatype allows no fetch.
    pub fn refused(&mut self) {
        self.phase = Phase::Streaming;
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    const OFFER: Offer = Offer { len: 1 << 16, send: 0, address: 4096 };

    /// Which of the offers are fetched, if a stream takes 10 µs and each fetch as long as is given.
    fn fetched(offers: impl Iterator<Item = (Offer, u64)>) -> Vec<usize> {
        let (mut repeats, start) = (Repeats::default(), Instant::now());
        let is_fetched = |&(_, (offer, micros)): &(usize, (Offer, u64))| {
            let is_fetched = repeats.offered(offer, true, || start);
            match is_fetched {
                true => repeats.fetched(Duration::from_micros(micros)),
                false => repeats.streamed(|| start + Duration::from_micros(10)),
            }
            is_fetched
        };
        offers.enumerate().filter(is_fetched).map(|(number, _)| number).collect()
    }

    #[test]
    fn a_loser_is_tried_ever_more_seldom() {
        assert_eq!(
            fetched((0..2500).map(|_| (OFFER, 11))),
            [20, 21, 154, 155, 1184, 1185, 2214, 2215]
        );
    }

    #[test]
    fn a_hopeless_loser_gets_one_fetch_and_the_longest_wait() {
        assert_eq!(fetched((0..2500).map(|_| (OFFER, 31))), [20, 1049, 2078]);
    }

    #[test]
    fn a_winner_is_kept_through_a_single_loss_and_timed_again() {
        let offers = (0..1100).map(|number| (OFFER, if number == 500 { 30 } else { 5 }));
        assert_eq!(fetched(offers), Vec::from_iter((20..1045).chain(1049..1100)));
    }

    #[test]
    fn a_trial_goes_on_while_the_cache_fills() {
        let times = [0; 20].into_iter().chain([30, 25, 20, 12, 9, 9]);
        assert_eq!(fetched(times.map(|micros| (OFFER, micros))), Vec::from_iter(20..26));
    }

    #[test]
    fn a_winner_is_dropped_when_the_sender_starts_to_write() {
        let offers = (0..100).map(|number| (OFFER, if number < 30 { 5 } else { 30 }));
        assert_eq!(fetched(offers), Vec::from_iter((20..32).chain([52, 53])));
    }

    #[test]
    fn only_one_contiguous_buffer_that_fits_a_cache_is_tried() {
        let changing = |number: u64| Offer { address: 4096 + number / 20, ..OFFER };
        assert_eq!(fetched((0..100).map(|number| (changing(number), 1))), []);
        for (address, len) in [(0, 1 << 16), (4096, 8), (4096, 1 << 30)] {
            assert_eq!(fetched((0..100).map(|_| (Offer { address, len, send: 0 }, 1))), []);
        }
    }
}
