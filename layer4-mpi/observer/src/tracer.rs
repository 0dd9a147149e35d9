//! `--trace`: from the ranks' records to a file. `spans.rs` draws each one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{io, mem};

use anyhow::{Context, Result};
use glass_report::journal::{Scope, Stamp};

use super::profile::Profile;
use super::sentence::Layer;
use super::settings::ALL_THE_TIME;
use super::spans::{Pen, RankState, STEP, Thread};
use super::trace_file::{About, Batch, Details, FORMAT, TraceFile, Track, VERSION};
use super::waits::Waits;
use super::{Rank, Step};
use crate::shell;
use crate::units::Count;

pub struct Tracer {
    path: PathBuf,
    /// The error, once a write has failed.
    file: io::Result<TraceFile>,
    about: About,
    /// Time 0, in nanoseconds since 1970.
    origin: u64,
    kept: u64,
    ranks: Vec<RankState>,
    threads: BTreeMap<Track, Thread>,
    waits: Waits,
    batch: Batch,
    has_news: bool,
    notice: String,
}

impl Tracer {
    pub fn new(path: &Path, scope: &Scope, program: &str, ranks: usize) -> Result<Tracer> {
        let cannot = || format!("--trace: cannot write {}", path.display());
        let (file, batch) = TraceFile::create(path, ranks).with_context(cannot)?;
        let [from, to] = [scope.time.start, scope.time.end].map(|time| time as f64 / 1e9);
        let to = (scope.time.end != ALL_THE_TIME.end).then_some(to);
        let about = About {
            format: FORMAT.into(),
            version: VERSION,
            program: program.into(),
            dropped: vec![0; ranks],
            calls_only: scope.is_calls_only,
            time: (scope.time != ALL_THE_TIME).then_some((from, to)),
            ..About::default()
        };
        let mut tracer = Tracer {
            path: path.into(),
            file: Ok(file),
            about,
            origin: clock(),
            kept: 0,
            ranks: Vec::from_iter((0..ranks).map(|_| RankState::default())),
            threads: BTreeMap::new(),
            waits: Waits::default(),
            batch,
            has_news: true,
            notice: String::new(),
        };
        tracer.write().with_context(cannot)?;
        Ok(tracer)
    }

    pub fn take(&mut self, rank: Rank, stamp: Stamp, step: &Step) {
        let (track, ranks) = ((rank, stamp.thread), self.ranks.len());
        let (state, thread) =
            (&mut self.ranks[rank as usize], self.threads.entry(track).or_default());
        self.has_news = true;
        // The beginning of a call may have gone into the gap, and then the rest of it goes too.
        match *step {
            Step::Order { number, after } => return thread.expect(number, after),
            Step::End { began, .. } if !thread.is_in(began) => return,
            Step::End { .. } => {}
            Step::Event(_) if thread.is_outside() && stamp.thread == Stamp::PROGRESS_THREAD => {
                // It may have slept since its last step.
                thread.break_off(track, &mut self.batch);
                self.kept += 1;
            }
            Step::Event(_) if thread.is_outside() => {
                self.about.dropped[rank as usize] += 1;
                return;
            }
            _ => self.kept += 1,
        }
        let time = stamp.time.saturating_sub(self.origin).max(state.time + STEP);
        state.time = time;
        let (waits, batch) = (&mut self.waits, &mut self.batch);
        Pen { track, ranks, state, thread, waits, batch }.draw(step, stamp, time);
    }

    /// So many of the rank's `events` are missing before its next ones.
    pub fn gap(&mut self, rank: Rank, events: u64) {
        self.about.dropped[rank as usize] += events;
        self.has_news = true;
        for (&track, thread) in self.threads.range_mut((rank, 0)..=(rank, u32::MAX)) {
            thread.break_off(track, &mut self.batch);
        }
        let state = &mut self.ranks[rank as usize];
        *state = RankState::at(state.time + STEP);
        let what = format!("{} events are missing from here", Count(events));
        let details = Details { what, ..Details::default() };
        self.batch.span((rank, 0), Layer::Mpi, "events dropped", (state.time, None), &details);
    }

    pub fn rank_has_ended(&mut self, rank: Rank) {
        let now = self.now_for(rank);
        for (&track, thread) in self.threads.range_mut((rank, 0)..=(rank, u32::MAX)) {
            mem::take(thread).write_unfinished(track, now, &mut self.batch);
        }
        self.has_news = true;
    }

    /// Keeps the text that waits in memory short.
    pub fn write_if_large(&mut self) {
        if self.batch.0.len() > 1 << 20 {
            self.notice = self.flush();
        }
    }

    /// Returns a line for the user if the file has just failed.
    pub fn flush(&mut self) -> String {
        if let Err(cause) = self.write() {
            let path = self.path.display();
            self.notice = format!("mpiexec: the trace in {path} stops here: {cause}\n");
            self.file = Err(cause);
        }
        mem::take(&mut self.notice)
    }

    /// A final message for the user, and whether the file is complete.
    pub fn finish(mut self, profile: Profile, ending: Option<&str>) -> (String, bool) {
        (self.about.profile, self.about.ending) = (Some(profile), ending.map(String::from));
        self.has_news = true;
        let mut text = self.flush();
        let (kept, dropped) = (Count(self.kept), Count(self.about.dropped.iter().sum()));
        if self.file.is_ok() {
            let path = shell::join([&self.path]);
            text +=
                &format!("mpiexec: traced {kept} events; draw them with: glassmpi view {path}\n");
        }
        if dropped.0 > 0 {
            text += &format!(
                "mpiexec: {dropped} more were dropped from the middle of the run; \
                 see --trace-limit, --trace-calls and --trace-time\n"
            );
        } else if self.kept == 0 && self.about.time.is_some() {
            text += "mpiexec: no rank was in MPI during the seconds that --trace-time gives\n";
        }
        (text, self.file.is_ok())
    }

    fn write(&mut self) -> io::Result<()> {
        if !mem::take(&mut self.has_news) {
            return Ok(());
        }
        let (events, mut for_now) = (mem::take(&mut self.batch), Batch::default());
        for (&track, thread) in &self.threads {
            thread.write_unfinished(track, self.now_for(track.0), &mut for_now);
        }
        self.file.as_mut().map_or(Ok(()), |file| file.write(events, for_now, &self.about))
    }

    fn now_for(&self, rank: Rank) -> u64 {
        clock().saturating_sub(self.origin).max(self.ranks[rank as usize].time + STEP)
    }
}

fn clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}
