//! Choosing between ordinary and streaming stores, by trying both.
//!
//! Ordinary stores win if the reader shares a cache with the writer, and lose badly if not. A virtual
//! machine is not told which is so, and its host changes the answer from one second to the next.
//! Zen 5 needs no trial: its ordinary copy wins either way.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::copy::{STREAM_FROM, copy_for_peer, copy_to_afar};
use crate::{Processor, processor};

/// Of so many long copies, two are timed.
const TRIAL_EVERY: u32 = 128;
/// Timing more would make a losing trial dear, and tell no more.
const TRIAL_BYTES: usize = 8 << 10;
/// Streamed bytes must be read from memory, which takes about this much longer per MiB.
const READERS_LOSS: Duration = Duration::from_micros(120);

/// Copies into shared memory for one reader, with the kind of store that was quicker at the last trial.
#[derive(Default)]
pub struct Copier {
    copies: Cell<u32>,
    streams: Cell<bool>,
    /// Per MiB, at the last trial.
    ordinary_cost: Cell<Duration>,
}

impl Copier {
    /// Copies `from` to `into`, which is as long.
    #[inline]
    pub fn copy(&self, into: &mut [u8], from: &[u8]) {
        if from.len() < STREAM_FROM {
            into.copy_from_slice(from)
        } else if processor() == Processor::Zen5 {
            copy_to_afar(into, from)
        } else {
            self.copy_long(into, from)
        }
    }

    fn copy_long(&self, into: &mut [u8], from: &[u8]) {
        let turn = self.copies.replace((self.copies.get() + 1) % TRIAL_EVERY);
        let tried = if turn < 2 { from.len().min(TRIAL_BYTES) } else { 0 };
        let ((trial_into, into), (trial_from, from)) =
            (into.split_at_mut(tried), from.split_at(tried));
        match turn {
            0 => self.ordinary_cost.set(cost(copy_to_afar, trial_into, trial_from)),
            1 => self.streams.set(
                cost(copy_for_peer, trial_into, trial_from) + READERS_LOSS
                    < self.ordinary_cost.get(),
            ),
            _ => {}
        }
        if self.streams.get() { copy_for_peer(into, from) } else { copy_to_afar(into, from) }
    }
}

fn cost(copy: fn(&mut [u8], &[u8]), into: &mut [u8], from: &[u8]) -> Duration {
    // A page fault would swamp the trial, and new memory has one in every page.
    into.iter_mut().step_by(4096).for_each(|byte| *byte = 0);
    into.last_mut().into_iter().for_each(|byte| *byte = 0);
    let start = Instant::now();
    copy(into, from);
    // Stores that are still queued have not been paid for.
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    start.elapsed() * ((1 << 20) / from.len() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_copy_is_exact_whether_or_not_it_is_a_trial() {
        let (copier, mut random) = (Copier::default(), fastrand::Rng::with_seed(1));
        let source = Vec::from_iter((0..20_000).map(|_| random.u8(1..)));
        for _ in 0..4 * TRIAL_EVERY {
            let from = &source[random.usize(..source.len() - STREAM_FROM)..];
            let mut copied = vec![0; from.len()];
            copier.copy_long(&mut copied, from);
            assert!(copied == from, "{} bytes", from.len());
        }
    }
}
