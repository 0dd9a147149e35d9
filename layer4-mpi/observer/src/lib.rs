//! What did the ranks do, and where in the program?
//!
//! An [`Observer`] reads what they record, for `--explain`, `--trace` and `--profile`. All three get their
//! sentences and call sites from the same place, so they cannot disagree. [`view`] draws a trace, and
//! [`source`] turns an address into a line.
//!
//! It is a crate of its own because it handles records by the million, and so is optimised when the
//! rest of the command is not. It serves that command, and any release may change it.

mod call_log;
mod narrator;
mod profile;
mod settings;
mod site;
pub mod source;
mod spans;
mod terms;
mod trace_file;
mod tracer;
pub mod view;
mod waits;

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use glass_btl::Event;
use glass_narration::{sentence, shell, units};
use glass_report::journal::{self, Record};
use glass_report::profile::Totals;
use serde::{Deserialize, Serialize};

use self::narrator::Narrator;
use self::profile::Profiler;
use self::sentence::Layer;
use self::settings::is_same_call;
pub use self::settings::{Recording, Settings};
use self::site::{Site, Sites};
pub use self::terms::Pages;
use self::trace_file::{About, Details, FORMAT, Load, RANKS_APART, VERSION};
use self::tracer::Tracer;

type Rank = u32;

/// The three tools, for one job.
pub struct Observer {
    narrator: Option<Narrator>,
    tracer: Option<Tracer>,
    profiler: Profiler,
    sites: Sites,
}

/// What a node passes on of a rank's recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    /// Records of call sites, and those to be narrated.
    Journal(Vec<u8>),
    /// Records to be traced.
    Trace(Vec<u8>),
    /// So many events of the trace were dropped here.
    Gap(u64),
    /// The rank's profile.
    Totals(Totals),
}

/// A record, with its site looked up.
enum Step<'a> {
    Begin { site: &'a Rc<Site>, words: &'a [u8], names: &'a str },
    End { began: u64, bytes: u64, waited: u64, late: Rank },
    Polls(u64),
    Event(Event<'a>),
    Order { number: u32, after: &'a [u8] },
}

impl Observer {
    /// It fails now if a file cannot be written later.
    pub fn new(settings: &Settings, program: &str, ranks: usize) -> Result<Observer> {
        settings.check()?;
        let tracer = |path| Tracer::new(path, &settings.scope, program, ranks);
        Ok(Observer {
            narrator: settings.explain.as_ref().map(|it| Narrator::new(it, ranks)).transpose()?,
            tracer: settings.trace.as_deref().map(tracer).transpose()?,
            profiler: Profiler::new(settings, program)?,
            sites: Sites::default(),
        })
    }

    /// Takes the next of a rank's parts.
    pub fn read(&mut self, rank: Rank, part: Part) {
        self.narrator.iter_mut().for_each(Narrator::read_the_clock);
        let (records, is_trace) = match part {
            Part::Journal(records) => (records, false),
            Part::Trace(records) => (records, true),
            Part::Gap(events) => return self.tracer.iter_mut().for_each(|it| it.gap(rank, events)),
            Part::Totals(totals) => return self.profiler.take(rank, totals),
        };
        for (stamp, record, bytes) in journal::records(&records) {
            let step = match record {
                Record::Site { site, signature, stack } => {
                    self.sites.add(rank, site, signature, stack);
                    continue;
                }
                Record::Begin { site, words, names } => match self.sites.get(rank, site) {
                    Some((site, _)) => Step::Begin { site, words, names },
                    None => continue,
                },
                Record::End { began, bytes, waited, call } => {
                    Step::End { began, bytes, waited, late: call.rank }
                }
                Record::Polls { count } => Step::Polls(count),
                Record::Event { event } => Step::Event(event),
                Record::Order { number, after } => Step::Order { number, after },
            };
            match is_trace {
                true => self.tracer.iter_mut().for_each(|it| it.take(rank, stamp, &step)),
                false => self.narrator.iter_mut().for_each(|it| it.take(rank, stamp, &step, bytes)),
            }
        }
        self.tracer.iter_mut().for_each(Tracer::write_if_large);
    }

    /// No more parts will come from it.
    pub fn rank_has_ended(&mut self, rank: Rank) {
        self.narrator.iter_mut().for_each(|narrator| narrator.rank_has_ended(rank));
        self.tracer.iter_mut().for_each(|tracer| tracer.rank_has_ended(rank));
    }

    /// When [`Observer::flush`] next has something to say, unless more is read first.
    pub fn next_due(&self) -> Option<Instant> {
        self.narrator.as_ref()?.next_due()
    }

    /// Brings the trace file up to date, and returns the lines for standard error.
    pub fn flush(&mut self) -> String {
        let narration = self.narrator.as_mut().map(Narrator::flush).unwrap_or_default();
        narration + &self.tracer.as_mut().map(Tracer::flush).unwrap_or_default()
    }

    /// The last lines for standard error, and whether the files, if any, have been written. The
    /// `ending` says why the job failed, if it did. A narration ends with pointers into the `book`.
    pub fn finish(&mut self, ending: Option<&str>, book: fn() -> Pages) -> (String, bool) {
        let narration = self.narrator.take().map(|it| it.finish(book)).unwrap_or_default();
        let profile = self.profiler.profile(&self.sites);
        let (screen, is_saved) = self.profiler.report(&profile);
        let finish = |tracer: Tracer| tracer.finish(profile, ending);
        let (notice, is_traced) = self.tracer.take().map_or((String::new(), true), finish);
        (narration + &screen + &notice, is_saved && is_traced)
    }
}
