//! The journals of this host's ranks, under `--explain` or `--trace`.

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use glass_btl::journal::Journal;

use crate::launch::message::{Launch, Rank, Report};

/// A host's journals share this much memory, within the bounds below.
const MEMORY: usize = 64 << 20;
const SMALLEST: usize = 1 << 20;
/// All of a journal must fit in one report.
const LARGEST: usize = 8 << 20;

const LIVE_PERIOD: Duration = Duration::from_millis(10);
/// Reading takes a processor from the ranks, so a trace is read seldom.
const PERIOD: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Journals {
    open: Vec<(Rank, Journal)>,
    pub next_reading: Option<Instant>,
}

impl Journals {
    /// Gives the rank that `command` will start a journal, if it is to have one.
    pub fn open(&mut self, rank: Rank, launch: &Launch, command: &mut Command) -> io::Result<()> {
        command.env_remove(Journal::VARIABLE);
        let Some(recording) = launch.recording.as_ref().filter(|it| it.includes(rank)) else {
            return Ok(());
        };
        let share = if recording.is_live { SMALLEST } else { MEMORY / launch.ranks.len() };
        let capacity = 1 << share.clamp(SMALLEST, LARGEST).ilog2();
        let (journal, ticket) = Journal::create(capacity, recording.is_live)?;
        command.env(Journal::VARIABLE, ticket);
        self.open.push((rank, journal));
        self.next_reading = Some(Instant::now());
        Ok(())
    }

    /// Reads them if it is time, or if there are `reports`: a call is told before what follows it.
    pub fn step(&mut self, reports: &mut Vec<Report>) {
        let is_live = self.open.first().is_some_and(|(_, journal)| journal.is_lossless());
        let is_due = self.next_reading.is_some_and(|time| time <= Instant::now());
        if is_due || (is_live && !reports.is_empty()) {
            let is_filling = self.open.iter().any(|(_, journal)| !journal.has_room(0, 6));
            let period = if is_live { LIVE_PERIOD } else { PERIOD };
            self.next_reading =
                Some(Instant::now() + if is_filling { Duration::ZERO } else { period });
            self.read(reports);
        }
    }

    /// Puts what they hold ahead of `reports`, but behind what was read before.
    pub fn read(&mut self, reports: &mut Vec<Report>) {
        let new = self.open.iter_mut().filter_map(|(rank, journal)| {
            let (records, dropped) = (journal.read(), journal.take_drops());
            (!records.is_empty() || dropped > 0).then_some(Report::Journal {
                rank: *rank,
                records,
                dropped,
            })
        });
        let earlier = reports.iter().rposition(|report| matches!(report, Report::Journal { .. }));
        let at = earlier.map_or(0, |at| at + 1);
        reports.splice(at..at, new);
    }
}
