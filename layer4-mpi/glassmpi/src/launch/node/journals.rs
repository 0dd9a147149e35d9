//! The journals of this host's ranks, under `--explain` or `--trace`.
//!
//! Turning a record into text costs ten times as much as storing it. If that would take a core from
//! the ranks, a trace stays in its journals for as long as they are busy.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, mem};

use glass_report::journal::{self, Journal};

use crate::launch::message::{Launch, Rank, Report};
use crate::os;

/// A typical event takes 80 bytes, so a journal with this much for each is never full.
const BYTES_FOR_AN_EVENT: u64 = 128;
/// For all of a host's journals, unless that leaves each less than the smallest.
const MOST_MEMORY: u64 = 512 << 20;
const SMALLEST: u64 = 1 << 20;
const LARGEST_REPORT: usize = 1 << 20;

const LOOK_EVERY: Duration = Duration::from_millis(10);
const READ_TRACE_EVERY: Duration = Duration::from_secs(1);
/// If the launcher itself is killed, the trace lacks no more than this.
const READ_BUSY_TRACE_EVERY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Journals {
    open: Vec<(Rank, Journal)>,
    pub next_look: Option<Instant>,
    /// There is none for a narration.
    pace: Option<Pace>,
}

/// When to read a trace.
struct Pace {
    /// The ranks have all the cores, and the journals can hold the whole trace.
    gives_way: bool,
    last_reading: Instant,
    /// The journals' activity, and when it last changed.
    latest_news: (u64, Instant),
}

impl Pace {
    fn new(gives_way: bool, now: Instant) -> Pace {
        Pace { gives_way, last_reading: now, latest_news: (0, now) }
    }

    fn is_due(&mut self, activity: u64, now: Instant) -> bool {
        if activity != self.latest_news.0 {
            self.latest_news = (activity, now);
        }
        let is_busy = self.gives_way && now < self.latest_news.1 + READ_TRACE_EVERY;
        now >= self.last_reading + if is_busy { READ_BUSY_TRACE_EVERY } else { READ_TRACE_EVERY }
    }
}

impl Journals {
    /// Gives the rank that `command` will start a journal, if it is to have one.
    pub fn open(&mut self, rank: Rank, launch: &Launch, command: &mut Command) -> io::Result<()> {
        command.env_remove(Journal::VARIABLE);
        let Some(recording) = launch.recording.as_ref().filter(|it| it.includes(rank)) else {
            return Ok(());
        };
        let quota = recording.limit.map(|limit| limit.div_ceil(launch.world_size.into()));
        let wanted = quota.unwrap_or(0).saturating_mul(BYTES_FOR_AN_EVENT);
        let most = MOST_MEMORY / launch.ranks.len().next_power_of_two() as u64;
        let bytes = wanted.min(most).max(SMALLEST);
        let (journal, ticket) = Journal::create(bytes as usize, quota)?;
        command.env(Journal::VARIABLE, ticket);
        self.open.push((rank, journal));
        let gives_way = launch.ranks.len() >= os::cores() && wanted <= bytes;
        self.pace = quota.map(|_| Pace::new(gives_way, Instant::now()));
        self.next_look = Some(Instant::now());
        Ok(())
    }

    /// A narration is read at every step, so that a call is told before the output that follows it.
    pub fn step(&mut self, reports: &mut Vec<Report>) {
        if self.open.is_empty() {
            return;
        }
        let (now, journals) = (Instant::now(), || self.open.iter().map(|(_, journal)| journal));
        let spare = if self.pace.as_ref().is_some_and(|pace| pace.gives_way) { 20 } else { 60 };
        let is_filling = journals().any(|journal| !journal.has_room(0, spare));
        let activity = journals().map(Journal::activity).fold(0, u64::wrapping_add);
        self.next_look = Some(if is_filling { now } else { now + LOOK_EVERY });
        if is_filling || self.pace.as_mut().is_none_or(|pace| pace.is_due(activity, now)) {
            self.pace.iter_mut().for_each(|pace| pace.last_reading = now);
            self.read(None, reports);
        }
    }

    /// Puts what they hold ahead of `reports`, but behind what was read before. When a rank has
    /// `ended`, the traces of the others can wait.
    pub fn read(&mut self, ended: Option<Rank>, reports: &mut Vec<Report>) {
        let mut new = Vec::new();
        for &mut (rank, ref mut journal) in &mut self.open {
            if journal.quota().is_some() && ended.is_some_and(|ended| ended != rank) {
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

#[test]
fn a_busy_trace_waits_only_if_reading_would_take_a_core() {
    let start = Instant::now();
    let first_due = |gives_way, busy_until: u64| {
        let mut pace = Pace::new(gives_way, start);
        (1..).find(|&it| pace.is_due(busy_until.min(it), start + Duration::from_secs(it)))
    };
    let seconds = [first_due(false, 99), first_due(true, 3), first_due(true, 99)];
    pretty_assertions::assert_eq!(seconds, [Some(1), Some(4), Some(10)]);
}
