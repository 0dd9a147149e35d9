//! The journals of this host's ranks, under `--explain` or `--trace`.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, mem};

use glass_btl::journal::{self, Journal};

use crate::launch::message::{Launch, Rank, Report};

/// A host's journals share this much memory, which holds a trace of the default size.
const MEMORY: usize = 64 << 20;
const SMALLEST: usize = 1 << 20;
const LARGEST_REPORT: usize = 1 << 20;

const LOOK_EVERY: Duration = Duration::from_millis(10);
/// Reading takes a processor from the ranks, so a trace is read seldom.
const READ_TRACE_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Journals {
    open: Vec<(Rank, Journal)>,
    pub next_look: Option<Instant>,
    next_reading: Option<Instant>,
}

impl Journals {
    /// Gives the rank that `command` will start a journal, if it is to have one.
    pub fn open(&mut self, rank: Rank, launch: &Launch, command: &mut Command) -> io::Result<()> {
        command.env_remove(Journal::VARIABLE);
        let Some(recording) = launch.recording.as_ref().filter(|it| it.includes(rank)) else {
            return Ok(());
        };
        // The head keeps to the limit exactly. The end of a call is a write too, but no event.
        let share = recording.limit.map(|limit| limit.div_ceil(launch.world_size.into()));
        let writes = share.map(|share| share.saturating_mul(2).saturating_add(64));
        let bytes = writes.map_or(0, |_| MEMORY / launch.ranks.len());
        let (journal, ticket) = Journal::create(bytes.max(SMALLEST), writes)?;
        command.env(Journal::VARIABLE, ticket);
        self.open.push((rank, journal));
        self.next_look = Some(Instant::now());
        self.next_reading = writes.map(|_| Instant::now() + READ_TRACE_EVERY);
        Ok(())
    }

    /// A narration is read at every step, so that a call is told before the output that follows it.
    pub fn step(&mut self, reports: &mut Vec<Report>) {
        if self.open.is_empty() {
            return;
        }
        let now = Instant::now();
        let is_filling = self.open.iter().any(|(_, journal)| !journal.has_room(0, 4));
        self.next_look = Some(if is_filling { now } else { now + LOOK_EVERY });
        if is_filling || self.next_reading.is_none_or(|time| time <= now) {
            self.next_reading = self.next_reading.map(|_| now + READ_TRACE_EVERY);
            self.read(None, reports);
        }
    }

    /// Puts what they hold ahead of `reports`, but behind what was read before. When a rank has
    /// `ended`, the traces of the others can wait.
    pub fn read(&mut self, ended: Option<Rank>, reports: &mut Vec<Report>) {
        let mut new = Vec::new();
        for &mut (rank, ref mut journal) in &mut self.open {
            if !journal.is_lossless() && ended.is_some_and(|ended| ended != rank) {
                continue;
            }
            let mut records = Vec::new();
            for frame in journal::frames(&journal.read()) {
                if records.len() >= LARGEST_REPORT {
                    new.push(Report::Journal {
                        rank,
                        records: mem::take(&mut records),
                        dropped: 0,
                    });
                }
                records.extend_from_slice(frame);
            }
            let dropped = journal.take_drops();
            if !records.is_empty() || dropped > 0 {
                new.push(Report::Journal { rank, records, dropped });
            }
        }
        let earlier = reports.iter().rposition(|report| matches!(report, Report::Journal { .. }));
        let at = earlier.map_or(0, |at| at + 1);
        reports.splice(at..at, new);
    }
}
