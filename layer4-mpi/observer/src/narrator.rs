//! `--explain`: which calls are narrated, and when.
//!
//! A call is narrated in one piece when it returns, so that the ranks' lines do not interleave. A
//! slow call is narrated before then, as far as it has got. In a loop, a call that makes the same
//! decisions as an earlier one is only counted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::mem;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glass_report::journal::Stamp;

use super::call_log::CallLog;
use super::sentence::Layer;
use super::settings::{Filter, is_same_call};
use super::site::Site;
use super::terms::Terms;
use super::{Rank, Step};
use crate::Pages;
use crate::source::SourceLine;
use crate::units::Count;

/// After this long, a call that has not returned is narrated as far as it has got.
const SLOW_CALL: Duration = Duration::from_secs(1);
/// Beyond a site's first calls, at most this many different sets of decisions are narrated.
const MOST_SHAPES: usize = 8;

pub struct Narrator {
    filter: Filter,
    /// For each rank and thread, the calls that it is in.
    calls: BTreeMap<(Rank, u32), Vec<CallLog>>,
    /// By rank and the address of the `Site`. The tally holds that site, so the address is never
    /// reused.
    tallies: BTreeMap<(Rank, usize), Tally>,
    polls: BTreeMap<Rank, u64>,
    /// Finished paragraphs, each with its time.
    narrated: Vec<(u64, String)>,
    terms: Terms,
    now: Instant,
}

struct Tally {
    site: Rc<Site>,
    is_wanted: bool,
    narrated: u64,
    counted: u64,
    waits_narrated: u64,
    shapes: BTreeSet<u64>,
}

impl Narrator {
    pub fn new(filter: &Filter, ranks: usize) -> Result<Narrator> {
        for last in filter.ranks.iter().map(|range| *range.end()) {
            ensure!((last as usize) < ranks, "--explain-rank: the job has no rank {last}");
        }
        let (calls, tallies, polls, narrated, terms) = Default::default();
        Ok(Narrator {
            filter: filter.clone(),
            calls,
            tallies,
            polls,
            narrated,
            terms,
            now: Instant::now(),
        })
    }

    /// Reads the clock once for a whole batch of records.
    pub fn read_the_clock(&mut self) {
        self.now = Instant::now();
    }

    pub fn take(&mut self, rank: Rank, stamp: Stamp, step: &Step, record: &[u8]) {
        if !self.filter.allows_rank(rank) {
            return;
        }
        let calls = self.calls.entry((rank, stamp.thread)).or_default();
        match step {
            Step::Begin { site, .. } => {
                calls.push(CallLog::new(Rc::clone(site), stamp.time, record, self.now));
            }
            Step::Event(event) => {
                calls.last_mut().into_iter().for_each(|it| it.add(stamp.time, event, record));
            }
            Step::Polls(count) => *self.polls.entry(rank).or_default() += count,
            Step::End { .. } => {
                calls.pop().into_iter().for_each(|log| self.call_has_returned(rank, log));
            }
            Step::Order { .. } => {}
        }
    }

    fn call_has_returned(&mut self, rank: Rank, mut log: CallLog) {
        let repeats = self.filter.repeats;
        let Some(tally) = self.tally(rank, &log.site) else { return };
        let is_new_way = tally.shapes.len() < MOST_SHAPES && tally.shapes.insert(log.shape);
        if log.is_begun || is_new_way || tally.narrated < repeats {
            let remark = (tally.counted > 0 && !log.is_begun).then(|| {
                format!(
                    "(call {} from this line goes another way)",
                    Count(tally.narrated + tally.counted + 1)
                )
            });
            tally.narrated += 1;
            let remark = if log.is_begun { Some("(now it returns)".into()) } else { remark };
            return self.narrate(rank, &mut log, remark.as_deref());
        }
        tally.counted += 1;
        if tally.counted == 1 {
            let Site { place, function, .. } = &*log.site;
            let text = format!(
                "{place}: {function} again; more calls that go the same way are only counted"
            );
            self.narrated.push((log.time, line(rank, 0, &text)));
        }
    }

    /// `None` if the filter leaves this site's function out.
    fn tally(&mut self, rank: Rank, site: &Rc<Site>) -> Option<&mut Tally> {
        let calls = &self.filter.calls;
        let tally = self.tallies.entry((rank, Rc::as_ptr(site).addr())).or_insert_with(|| {
            let is_wanted =
                calls.is_empty() || calls.iter().any(|it| is_same_call(it, &site.function));
            let (narrated, counted, waits_narrated, shapes) = Default::default();
            Tally { site: site.clone(), is_wanted, narrated, counted, waits_narrated, shapes }
        });
        tally.is_wanted.then_some(tally)
    }

    fn narrate(&mut self, rank: Rank, log: &mut CallLog, remark: Option<&str>) {
        // A macro or a wrapper may hide the function's name.
        let function = &log.site.function;
        let text = match log.site.source.as_ref().and_then(SourceLine::text) {
            Some(text) if text.contains(function) => text,
            Some(text) => format!("{text} ({function})"),
            None => function.clone(),
        };
        let mut paragraph = line(rank, 0, &format!("{}: {text}", log.site.place));
        for (layer, sentence) in log.take_lines(self.filter.depth) {
            // The program's own names are in the first layer's line.
            let ours = if layer == Layer::Mpi { "" } else { &sentence };
            self.terms.notice(&format!("{} {ours}", layer.name()));
            paragraph += &line(rank, 1 + layer as usize, &format!("{}: {sentence}", layer.name()));
        }
        paragraph.extend(remark.map(|remark| line(rank, 1, remark)));
        self.narrated.push((log.time, paragraph));
    }

    pub fn rank_has_ended(&mut self, rank: Rank) {
        let threads = self.calls.range_mut((rank, 0)..=(rank, u32::MAX));
        for mut log in Vec::from_iter(threads.flat_map(|(_, calls)| mem::take(calls))) {
            if self.tally(rank, &log.site).is_some() {
                self.narrate(rank, &mut log, Some("(it never returned: the rank ended here)"));
            }
        }
    }

    pub fn next_due(&self) -> Option<Instant> {
        let innermost = self.calls.values().filter_map(|calls| calls.last()?.since);
        innermost.min().map(|since| since + SLOW_CALL)
    }

    pub fn flush(&mut self) -> String {
        self.read_the_clock();
        let mut calls = mem::take(&mut self.calls);
        for (&(rank, _), calls) in &mut calls {
            let Some(log) = calls.last_mut() else { continue };
            let (is_due, repeats) =
                (|since: &mut Instant| *since + SLOW_CALL <= self.now, self.filter.repeats);
            if log.since.take_if(is_due).is_some()
                && let Some(tally) =
                    self.tally(rank, &log.site).filter(|it| it.waits_narrated < repeats)
            {
                tally.waits_narrated += 1;
                self.narrate(rank, log, Some("(still waiting in this call)"));
            }
        }
        self.calls = calls;
        self.narrated.sort_by_key(|(time, _)| *time);
        self.narrated.drain(..).map(|(_, paragraph)| paragraph).collect()
    }

    pub fn finish(mut self, book: fn() -> Pages) -> String {
        let ranks = BTreeSet::from_iter(self.calls.keys().map(|&(rank, _)| rank));
        ranks.iter().for_each(|&rank| self.rank_has_ended(rank));
        let mut text = self.flush() + &self.counts() + &self.terms.glossary(book());
        let sites = || self.tallies.values().map(|tally| &tally.site);
        if ranks.is_empty() {
            text += "mpiexec: there was nothing to explain: no rank called Glass MPI\n";
        } else if sites().all(|site| site.source.is_none()) {
            text += "mpiexec: to see source lines, compile with -g\n";
        }
        for name in &self.filter.calls {
            if !sites().any(|site| is_same_call(name, &site.function)) {
                let _ = writeln!(text, "mpiexec: --explain-call: no explained rank called {name}");
            }
        }
        text
    }

    fn counts(&self) -> String {
        let counted = self.tallies.iter().filter(|(_, tally)| tally.counted > 0);
        let mut rows = Vec::from_iter(counted.map(|(&(rank, _), Tally { site, counted, .. })| {
            let order = site.source.as_ref().map(|source| (&source.file, source.line));
            (rank, order, format!("{}: {}, {} more", site.place, site.function, Count(*counted)))
        }));
        rows.extend(self.polls.iter().filter(|_| self.filter.calls.is_empty()).map(
            |(&rank, &count)| {
                (
                    rank,
                    None,
                    format!("polls such as MPI_Test in which nothing came, {} more", Count(count)),
                )
            },
        ));
        rows.sort();
        let title = (!rows.is_empty()).then(|| "\nCalls that were only counted:\n".to_string());
        title.into_iter().chain(rows.iter().map(|(rank, _, text)| line(*rank, 0, text))).collect()
    }
}

/// The program's own names are in `text`, and must not reach a terminal as commands.
fn line(rank: Rank, depth: usize, text: &str) -> String {
    format!("[{rank}] {}{}\n", "  ".repeat(depth), text.replace(char::is_control, " "))
}
