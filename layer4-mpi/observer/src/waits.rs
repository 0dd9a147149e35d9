//! Arrows for a collective in shared memory, which sends no messages: each runs from a rank's entry
//! to the end of another's wait for it. Journals are read one by one, so either end may come first.

use std::collections::HashMap;

use super::Rank;
use super::trace_file::{Batch, Track};

type ArrowEnd = (Track, u64);

#[derive(Default)]
pub struct Waits {
    /// By collective and the rank that is waited for.
    entries: HashMap<(String, Rank), ArrowEnd>,
    early_waits: HashMap<(String, Rank), Vec<ArrowEnd>>,
    arrows: u64,
}

impl Waits {
    pub fn entered(&mut self, collective: &str, track: Track, time: u64, batch: &mut Batch) {
        let key = (collective.into(), track.0);
        for head in self.early_waits.remove(&key).unwrap_or_default() {
            self.draw((track, time), head, batch);
        }
        self.entries.insert(key, (track, time));
    }

    pub fn waited(
        &mut self,
        collective: &str,
        on: Rank,
        track: Track,
        time: u64,
        batch: &mut Batch,
    ) {
        let key = (collective.into(), on);
        match self.entries.get(&key) {
            Some(&tail) => self.draw(tail, (track, time), batch),
            None => self.early_waits.entry(key).or_default().push((track, time)),
        }
    }

    fn draw(&mut self, tail: ArrowEnd, head: ArrowEnd, batch: &mut Batch) {
        // A wait for a free slot ends before the other rank has even entered this collective.
        if tail.1 >= head.1 {
            return;
        }
        self.arrows += 1;
        let id = format!("{:#x}", self.arrows);
        batch.arrow(tail.0, true, tail.1, "wait", &id);
        batch.arrow(head.0, false, head.1, "wait", &id);
    }
}
