//! From one thread's steps to a trace's spans and arrows.
//!
//! A call has both a beginning and an end. An event has only the time when its work was done, so its
//! span reaches back to the thread's previous step.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use glass_btl::{Event, Peer, is_collective_context};
use glass_coll::TAGS_PER_ALGORITHM;
use glass_report::journal::Stamp;

use super::Step;
use super::sentence::{Layer, Purpose, sentence};
use super::site::Site;
use super::trace_file::{Batch, Details, Load, Track};
use super::waits::Waits;
use crate::units::Count;

/// Steps are at least this many nanoseconds apart, so that spans can nest strictly between them.
pub const STEP: u64 = 8;

#[derive(Default)]
pub struct RankState {
    /// That of its latest step.
    pub time: u64,
    /// The latest collective with this context and tag.
    teams: HashMap<(u64, i32), String>,
    /// The key and the size of the collective that is being announced.
    next_collective: (String, usize),
    /// For each peer, the messages whose envelopes have yet to leave. They leave in order.
    outboxes: HashMap<Peer, VecDeque<Option<String>>>,
}

#[derive(Default)]
pub struct Thread {
    calls: Vec<Call>,
    /// There is none after a gap.
    previous_step: Option<u64>,
    /// A send whose first fragment has yet to go.
    send: Option<Open>,
    /// For the next event.
    order: Option<(u32, Vec<u32>)>,
}

struct Call {
    site: Rc<Site>,
    /// As the rank gave it, and as the trace does.
    began: u64,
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

/// All that one step may touch.
pub struct Pen<'a> {
    pub track: Track,
    pub ranks: usize,
    pub state: &'a mut RankState,
    pub thread: &'a mut Thread,
    pub waits: &'a mut Waits,
    pub batch: &'a mut Batch,
}

impl RankState {
    pub fn at(time: u64) -> RankState {
        RankState { time, ..RankState::default() }
    }
}

impl Pen<'_> {
    pub fn draw(&mut self, step: &Step, stamp: Stamp, time: u64) {
        let (track, previous) = (self.track, *self.thread.previous_step.get_or_insert(time - STEP));
        match *step {
            Step::Event(event) => return self.event(&event, previous, time),
            Step::Begin { site, words, names } => {
                self.thread.end_send(track, None, self.batch);
                let (site, arguments, began) =
                    (site.clone(), site.arguments(words, names), stamp.time);
                self.thread.calls.push(Call {
                    site,
                    began,
                    start: time,
                    arguments,
                    collective: None,
                });
            }
            Step::End { bytes, waited, late, .. } => {
                self.thread.end_send(track, None, self.batch);
                let (bytes, waited) =
                    ((bytes > 0).then_some(bytes), (waited > 0).then_some((waited, late)));
                if let Some(call) = self.thread.calls.pop() {
                    call.write(
                        track,
                        time,
                        Details { bytes, waited, ..Details::default() },
                        self.batch,
                    );
                }
            }
            Step::Polls(count) => {
                let what = format!("{} more polls, in which nothing came", Count(count));
                let when = if self.thread.is_outside() {
                    (previous + 2, Some(time))
                } else {
                    (time, None)
                };
                self.batch.span(
                    track,
                    Layer::Mpi,
                    "polls",
                    when,
                    &Details { what, ..Details::default() },
                );
            }
            Step::Order { .. } => {}
        }
        self.thread.previous_step = Some(time);
    }

    fn event(&mut self, event: &Event, previous: u64, time: u64) {
        let (track, me, order) = (self.track, Peer(self.track.0), self.thread.order.take());
        match *event {
            Event::Entered { context, number, .. } => {
                self.state.next_collective.0 = format!("{context:x}-{number}");
            }
            Event::Team { context, tag, size } => {
                self.state.next_collective.1 = size;
                self.state.teams.insert((context, tag), self.state.next_collective.0.clone());
            }
            Event::SetUp { component, context, number, tag } => {
                let key = format!("{context:x}-{number}-{component}");
                self.state.teams.insert((context, tag), key.clone());
                let what =
                    format!("{component} sets itself up, ahead of the call's own collective");
                let (operation, collective) = (Some("set-up".into()), Some(key));
                let details = Details { what, operation, collective, ..Details::default() };
                self.open_collective("set-up", component, details, time);
            }
            _ => {}
        }
        let Some(what) = sentence(event, 1) else { return };
        let mut details = Details { what, order, ..Details::default() };
        // The top row is for calls alone.
        let layer = Some(Layer::of(event)).filter(|&it| it != Layer::Mpi).unwrap_or(Layer::Pml);
        let instant = match *event {
            Event::SystemCall { call, peer, bytes, .. } => {
                (details.peer, details.bytes) = (Some(peer.0), Some(bytes as u64));
                Some(call)
            }
            Event::Sleep => Some("sleep"),
            // This event does not end the wait for a different message.
            Event::Unexpected { from, sequence, .. } => {
                details.message = self.message(from, me, sequence);
                Some("unexpected")
            }
            Event::Early { from, sequence, .. } => {
                details.message = self.message(from, me, sequence);
                Some("set aside")
            }
            Event::Selection { component, .. } => Some(component),
            Event::Note { .. } => Some("note"),
            _ => None,
        };
        if let Some(name) = instant {
            return self.batch.span(track, layer, name, (time, None), &details);
        }
        self.thread.previous_step = Some(time);
        let name = match *event {
            Event::Collective { operation, component, algorithm, .. } => {
                let (key, size) = self.state.next_collective.clone();
                (details.collective, details.size) =
                    (Some(key).filter(|it| !it.is_empty()), Some(size));
                details.operation = Some(operation.into());
                return self.open_collective(algorithm, component, details, time);
            }
            Event::Send { to, sequence, context, tag, bytes, protocol, .. } => {
                details.message = self.message(me, to, sequence);
                (details.to, details.bytes) = (Some(to.0), Some(bytes as u64));
                let team = || self.state.teams.get(&(context, tag % TAGS_PER_ALGORITHM)).cloned();
                match is_collective_context(context) {
                    true => details.collective = team().or_else(|| self.thread.collective()),
                    false => details.tag = Some(tag),
                }
                self.state.outboxes.entry(to).or_default().push_back(details.message.clone());
                self.thread.end_send(track, None, self.batch);
                self.thread.send = Some(Open { name: protocol.into(), start: time, details });
                return;
            }
            Event::FragmentSent { btl, to, tag, bytes } => {
                self.describe_fragment(to, Purpose::of(tag), bytes, &mut details);
                let is_its_own = |send: &Open| send.details.message == details.message;
                if details.message.is_some() && self.thread.send.as_ref().is_some_and(is_its_own) {
                    self.batch.span(track, layer, btl, (previous + 2, Some(time - 1)), &details);
                    return self.thread.end_send(track, Some(time), self.batch);
                }
                btl
            }
            Event::Matched { from, sequence, waited, .. } => {
                details.message = self.message(from, me, sequence);
                if waited { "match" } else { "wait and match" }
            }
            Event::Cleared { to, sequence, .. } => {
                details.message = self.message(me, to, sequence);
                "wait for the receiver"
            }
            Event::Arrived { from, bytes, fetched } => {
                (details.from, details.bytes) = (Some(from.0), Some(bytes as u64));
                if fetched { "fetch the data" } else { "receive the data" }
            }
            Event::Waited { on } => {
                (details.from, details.collective) = (Some(on.0), self.thread.collective());
                if let Some(key) = &details.collective {
                    self.waits.waited(key, on.0, track, time - 2, self.batch);
                }
                "wait for a post"
            }
            Event::Posted { .. } => "post",
            Event::OneSided { verb, .. } => verb,
            _ => "step",
        };
        self.thread.end_send(track, None, self.batch);
        self.batch.span(track, layer, name, (previous + STEP / 2, Some(time)), &details);
        if let (Event::Matched { .. }, Some(message)) = (event, &details.message) {
            self.batch.arrow(track, false, time - 2, "message", message);
        }
    }

    fn describe_fragment(&mut self, to: Peer, purpose: Purpose, bytes: usize, into: &mut Details) {
        into.peer = Some(to.0);
        match purpose {
            Purpose::Eager | Purpose::Envelope => {
                into.message = self.state.outboxes.get_mut(&to).and_then(|it| it.pop_front()?);
            }
            Purpose::ClearToSend => into.load = Some(Load::Answer),
            Purpose::Data => (into.load, into.bytes) = (Some(Load::Data), Some(bytes as u64)),
            Purpose::Fetched => into.load = Some(Load::Fetched),
            Purpose::Credit => into.credit = Some(to.0),
            Purpose::Cancellation | Purpose::Lifeline => {}
        }
    }

    /// It lasts until the next one in the same call, or until the call's end.
    fn open_collective(&mut self, name: &str, component: &str, details: Details, time: u64) {
        self.thread.end_send(self.track, None, self.batch);
        self.thread.previous_step = Some(time);
        if let Some(key) = details.collective.as_ref().filter(|_| component == "sm") {
            self.waits.entered(key, self.track, time + 1, self.batch);
        }
        let open = Open { name: name.into(), start: time, details };
        if let Some(earlier) =
            self.thread.calls.last_mut().and_then(|it| it.collective.replace(open))
        {
            earlier.write(self.track, Layer::Coll, time - 1, self.batch);
        }
    }

    /// Another job's processes have no tracks, so their messages have no names.
    fn message(&self, from: Peer, to: Peer, sequence: u32) -> Option<String> {
        (from.max(to).index() < self.ranks)
            .then(|| format!("0x1{:04x}{:04x}{:07x}", from.0, to.0, sequence % (1 << 28)))
    }
}

impl Thread {
    pub fn is_outside(&self) -> bool {
        self.calls.is_empty()
    }

    /// Is its innermost call the one that `began` then?
    pub fn is_in(&self, began: u64) -> bool {
        self.calls.last().is_some_and(|call| call.began == began)
    }

    pub fn expect(&mut self, number: u32, after: &[u8]) {
        let after = after.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        self.order = (!self.is_outside()).then(|| (number, after.collect()));
    }

    /// What comes next has nothing to do with what came last.
    pub fn break_off(&mut self, track: Track, batch: &mut Batch) {
        self.end_send(track, None, batch);
        (self.previous_step, self.order) = (None, None);
    }

    pub fn write_unfinished(&self, track: Track, now: u64, batch: &mut Batch) {
        self.send.iter().for_each(|send| send.write_send(track, None, batch));
        for (call, end) in self.calls.iter().rev().zip((now..).step_by(2)) {
            let what = ", which did not return".into();
            call.write(track, end, Details { what, ..Details::default() }, batch);
        }
    }

    /// With no `end`, the send has only been queued.
    fn end_send(&mut self, track: Track, end: Option<u64>, batch: &mut Batch) {
        self.send.take().iter().for_each(|send| send.write_send(track, end, batch));
    }

    fn collective(&self) -> Option<String> {
        self.calls.last()?.collective.as_ref()?.details.collective.clone()
    }
}

impl Call {
    /// The call goes in front of what the `details` say.
    fn write(&self, track: Track, end: u64, mut details: Details, batch: &mut Batch) {
        let Site { function, place, .. } = &*self.site;
        details.what = format!("{function}({}){}", self.arguments, details.what);
        details.source = Some(place.clone());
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
        let tail = |message: &String| batch.arrow(track, true, self.start + 1, "message", message);
        self.details.message.iter().for_each(tail);
    }
}
