//! `--trace`: from a rank's records to spans and arrows.
//!
//! A call has both a beginning and an end. An event has only the time when its work was done, so its
//! span reaches back to the thread's previous step.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;
use std::{io, mem};

use anyhow::{Context, Result};
use glass_btl::{Event, Peer};
use glass_coll::TAGS_PER_ALGORITHM;
use glass_report::journal::Stamp;
use serde_json::json;

use super::sentence::{Layer, Purpose, is_collective, sentence};
use super::site::Site;
use super::trace_file::{Batch, Details, FORMAT, TraceFile, Track, VERSION};
use super::waits::Waits;
use super::{Rank, Step};
use crate::shell;
use crate::units::Count;

/// Steps are at least this many nanoseconds apart, so that spans can nest strictly between them.
const STEP: u64 = 8;

pub struct Tracer {
    path: PathBuf,
    /// The error, once a write has failed.
    file: io::Result<TraceFile>,
    program: String,
    /// Time 0, in nanoseconds since 1970.
    origin: u64,
    /// How many events each rank may have.
    share: u64,
    ranks: Vec<RankState>,
    threads: BTreeMap<Track, Thread>,
    waits: Waits,
    batch: Batch,
    has_news: bool,
    notice: String,
}

#[derive(Default)]
struct RankState {
    kept: u64,
    dropped: u64,
    /// Has nothing been kept since the last drop?
    is_in_a_gap: bool,
    time: u64,
    /// How many collectives each context has had. All of its ranks count alike.
    collectives: HashMap<u64, u64>,
    /// The latest collective with this context and tag.
    teams: HashMap<(u64, i32), String>,
    next_collective: Option<String>,
}

#[derive(Default)]
struct Thread {
    /// `None` for a call that was dropped.
    calls: Vec<Option<Call>>,
    previous_step: u64,
    /// A send whose first fragment has yet to go.
    send: Option<Open>,
}

struct Call {
    site: Rc<Site>,
    start: u64,
    arguments: String,
    collective: Option<Open>,
}

/// A span that has begun.
struct Open {
    name: String,
    start: u64,
    details: Details,
}

impl Tracer {
    pub fn new(path: &Path, limit: u64, program: &str, ranks: usize) -> Result<Tracer> {
        let cannot = || format!("--trace: cannot write {}", path.display());
        let (file, batch) = TraceFile::create(path, ranks).with_context(cannot)?;
        let mut tracer = Tracer {
            path: path.into(),
            file: Ok(file),
            program: program.into(),
            origin: clock(),
            share: limit.div_ceil(ranks.max(1) as u64),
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
        let (track, state) = ((rank, stamp.thread), &mut self.ranks[rank as usize]);
        let thread = self.threads.entry(track).or_default();
        if !matches!(step, Step::End) {
            if state.kept >= self.share {
                thread.calls.extend(matches!(step, Step::Begin { .. }).then_some(None));
                return self.count_drops(rank, 1);
            }
            (state.kept, state.is_in_a_gap) = (state.kept + 1, false);
        } else if thread.calls.pop_if(|call| call.is_none()).is_some() {
            return;
        }
        self.has_news = true;
        let time = stamp.time.saturating_sub(self.origin).max(state.time + STEP);
        state.time = time;
        match *step {
            Step::Event(event) => return self.event(track, time, &event),
            Step::Begin { site, words, names } => {
                thread.end_send(track, None, &mut self.batch);
                let (site, arguments) = (site.clone(), site.arguments(words, names));
                thread.calls.push(Some(Call { site, start: time, arguments, collective: None }));
            }
            Step::End => {
                thread.end_send(track, None, &mut self.batch);
                if let Some(Some(call)) = thread.calls.pop() {
                    call.write(track, time, "", &mut self.batch);
                }
            }
            Step::Polls(count) => {
                let what = format!("{} more polls, in which nothing came", Count(count));
                let details = Details { what, ..Details::default() };
                self.batch.span(track, Layer::Mpi, "polls", (time, None), &details);
            }
        }
        thread.previous_step = time;
    }

    fn event(&mut self, track: Track, time: u64, event: &Event) {
        let (me, ranks) = (Peer(track.0), self.ranks.len());
        let (state, batch) = (&mut self.ranks[me.index()], &mut self.batch);
        let thread = self.threads.entry(track).or_default();
        if let Event::Team { context, tag, .. } = *event {
            let count =
                state.collectives.entry(context).and_modify(|count| *count += 1).or_insert(1);
            let name = format!("{context:x}-{count}");
            state.teams.insert((context, tag), name.clone());
            state.next_collective = Some(name);
        }
        let Some(what) = sentence(event, 1) else { return };
        let mut details = Details { what, ..Details::default() };
        // The top row is for calls alone.
        let layer = Some(Layer::of(event)).filter(|&it| it != Layer::Mpi).unwrap_or(Layer::Pml);
        // Another job's processes have no tracks.
        let message = |from: Peer, to: Peer, sequence: u32| {
            (from.max(to).index() < ranks)
                .then(|| format!("0x1{:04x}{:04x}{:07x}", from.0, to.0, sequence % (1 << 28)))
        };
        let name = match *event {
            Event::SystemCall { call, .. } => {
                return batch.span(track, layer, call, (time, None), &details);
            }
            Event::Sleep => return batch.span(track, layer, "sleep", (time, None), &details),
            // This event does not end the wait for a different message.
            Event::Unexpected { from, sequence, .. } => {
                details.message = message(from, me, sequence);
                return batch.span(track, layer, "unexpected", (time, None), &details);
            }
            Event::Selection { component, .. } => {
                return batch.span(track, layer, component, (time, None), &details);
            }
            Event::FragmentSent { btl, to, tag, .. }
                if matches!(Purpose::of(tag), Purpose::Eager | Purpose::Envelope)
                    && thread.send.as_ref().is_some_and(|send| send.details.to == Some(to.0)) =>
            {
                details.message =
                    thread.send.as_ref().and_then(|send| send.details.message.clone());
                batch.span(track, layer, btl, (thread.previous_step + 2, Some(time - 1)), &details);
                thread.previous_step = time;
                return thread.end_send(track, Some(time), batch);
            }
            Event::FragmentSent { btl, .. } => btl,
            Event::Send { protocol, .. } => protocol,
            Event::Collective { algorithm, .. } => algorithm,
            Event::Matched { waited: false, .. } => "wait and match",
            Event::Matched { .. } => "match",
            Event::Posted { .. } => "post",
            Event::Cleared { .. } => "wait for the receiver",
            Event::OneSided { verb, .. } => verb,
            Event::Waited { .. } => "wait for a post",
            Event::Arrived { fetched: true, .. } => "fetch the data",
            _ => "receive the data",
        };
        thread.end_send(track, None, batch);
        let start = mem::replace(&mut thread.previous_step, time) + STEP / 2;
        let collective =
            thread.calls.last_mut().and_then(Option::as_mut).map(|it| &mut it.collective);
        match *event {
            Event::Collective { operation, component, .. } => {
                details.collective = state.next_collective.take();
                details.operation = Some(operation.into());
                if let Some(key) = details.collective.as_ref().filter(|_| component == "sm") {
                    self.waits.entered(key, track, time + 1, batch);
                }
                let open = Open { name: name.into(), start: time, details };
                if let Some(earlier) = collective.and_then(|slot| slot.replace(open)) {
                    earlier.write(track, layer, time - 1, batch);
                }
                return;
            }
            Event::Send { to, sequence, context, tag, bytes, .. } => {
                details.message = message(me, to, sequence);
                (details.to, details.bytes) = (Some(to.0), Some(bytes));
                let call = (context, tag % TAGS_PER_ALGORITHM);
                let team = || state.teams.get(&call).cloned().or_else(|| key_of(collective));
                match is_collective(context) {
                    true => details.collective = team(),
                    false => details.tag = Some(tag),
                }
                thread.send = Some(Open { name: name.into(), start: time, details });
                return;
            }
            Event::Cleared { to, sequence, .. } => details.message = message(me, to, sequence),
            Event::Matched { from, sequence, .. } => details.message = message(from, me, sequence),
            Event::Arrived { from, bytes, .. } => {
                (details.from, details.bytes) = (Some(from.0), Some(bytes));
            }
            Event::FragmentSent { to, tag, .. } if Purpose::of(tag) == Purpose::Credit => {
                details.credit = Some(to.0);
            }
            Event::Waited { on } => {
                (details.from, details.collective) = (Some(on.0), key_of(collective));
                if let Some(key) = &details.collective {
                    self.waits.waited(key, on.0, track, time - 2, batch);
                }
            }
            _ => {}
        }
        batch.span(track, layer, name, (start, Some(time)), &details);
        if let (Event::Matched { .. }, Some(message)) = (event, &details.message) {
            batch.arrow(track, false, time - 2, "message", message);
        }
    }

    pub fn count_drops(&mut self, rank: Rank, count: u64) {
        let state = &mut self.ranks[rank as usize];
        state.dropped += count;
        self.has_news |= count > 0;
        if count > 0 && !mem::replace(&mut state.is_in_a_gap, true) {
            let details =
                Details { what: "events are missing from here".into(), ..Details::default() };
            self.batch.span(
                (rank, 0),
                Layer::Mpi,
                "events dropped",
                (state.time + 1, None),
                &details,
            );
        }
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
    pub fn finish(mut self) -> (String, bool) {
        let mut text = self.flush();
        let sum = |part: fn(&RankState) -> u64| Count(self.ranks.iter().map(part).sum());
        let (kept, dropped) = (sum(|rank| rank.kept), sum(|rank| rank.dropped));
        if self.file.is_ok() {
            let path = shell::join([&self.path]);
            text +=
                &format!("mpiexec: traced {kept} events; draw them with: glassmpi view {path}\n");
        }
        if dropped.0 > 0 {
            let why = match self.ranks.iter().any(|rank| rank.kept >= self.share) {
                true => "--trace-limit allows more",
                false => "they came faster than they could be written",
            };
            text += &format!("mpiexec: {dropped} more events were dropped; {why}\n");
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
        let dropped = Vec::from_iter(self.ranks.iter().map(|rank| rank.dropped));
        let about = json!({ "format": FORMAT, "version": VERSION, "program": self.program, "dropped": dropped });
        self.file.as_mut().map_or(Ok(()), |file| file.write(events, for_now, &about))
    }

    fn now_for(&self, rank: Rank) -> u64 {
        clock().saturating_sub(self.origin).max(self.ranks[rank as usize].time + STEP)
    }
}

impl Thread {
    /// With no `end`, the send has only been queued.
    fn end_send(&mut self, track: Track, end: Option<u64>, batch: &mut Batch) {
        self.send.take().iter().for_each(|send| send.write_send(track, end, batch));
    }

    fn write_unfinished(&self, track: Track, now: u64, batch: &mut Batch) {
        self.send.iter().for_each(|send| send.write_send(track, None, batch));
        for (call, end) in self.calls.iter().flatten().rev().zip((now..).step_by(2)) {
            call.write(track, end, ", which did not return", batch);
        }
    }
}

impl Call {
    fn write(&self, track: Track, end: u64, remark: &str, batch: &mut Batch) {
        let Site { function, place, .. } = &*self.site;
        let what = format!("{function}({}){remark}", self.arguments);
        let details = Details { what, source: Some(place.clone()), ..Details::default() };
        batch.span(track, Layer::Mpi, function, (self.start, Some(end)), &details);
        self.collective.iter().for_each(|open| open.write(track, Layer::Coll, end - 1, batch));
    }
}

impl Open {
    fn write(&self, track: Track, layer: Layer, end: u64, batch: &mut Batch) {
        batch.span(track, layer, &self.name, (self.start, Some(end)), &self.details);
    }

    fn write_send(&self, track: Track, end: Option<u64>, batch: &mut Batch) {
        self.write(track, Layer::Pml, end.unwrap_or(self.start + 2), batch);
        self.details
            .message
            .iter()
            .for_each(|message| batch.arrow(track, true, self.start + 1, "message", message));
    }
}

fn key_of(collective: Option<&mut Option<Open>>) -> Option<String> {
    collective?.as_ref()?.details.collective.clone()
}

fn clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}
