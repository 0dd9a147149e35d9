//! `view --svg`: a small run as a sequence diagram, with each rank's calls and steps down its line.
//!
//! It shows order and not time, and leaves out who won a race, so that a program gives the same
//! diagram again. A message lands where it is matched, unless a later one from the same sender was
//! matched first: then it must have been kept. Alike calls and messages are drawn once, and counted.
//! A collective's messages are not drawn, but keep its calls side by side.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::picture::{Message, Picture, Span};
use super::svg::{self, BLUE, FAINT, INK, Svg, TOP};
use crate::Layer;
use crate::units::{Count, ExactBytes};

const MOST_STEPS: usize = 2000;
/// So many alike calls in a row are drawn as one.
const FOLD_FROM: usize = 3;
/// A time between calls that is worth a remark, in nanoseconds.
const SECOND: u64 = 1_000_000_000;
const MARGIN: usize = 220;
const GAP: usize = 310;
const ROW: usize = 20;

/// One call, or several alike in a row.
struct Call {
    first: usize,
    end: u64,
    times: usize,
}

/// What travels for one message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Leg {
    Envelope,
    Answer,
    Data,
    /// All of a collective's message, from the beginning of one call to the end of another.
    Unseen,
}

/// Each number is that of a group of alike messages. Steps with equal times are sorted in the order
/// of these variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    /// So many seconds outside MPI, before the call that begins at this time.
    Pause(u64, u64),
    /// The track's call with this index.
    Begin(usize),
    Land(usize, Leg),
    /// A receive takes a message that was kept, after so many returns of credit.
    Take(usize, usize),
    Fetch(usize),
    Leave(usize, Leg),
    /// A fragment's span, and its receiver.
    Credit(usize, usize),
    End(usize),
}

struct Group<'a> {
    message: &'a Message,
    is_kept: bool,
    is_eager: bool,
}

struct Sequence<'a> {
    picture: &'a Picture,
    /// These two are by track.
    calls: Vec<Vec<Call>>,
    steps: Vec<Vec<(u64, Kind)>>,
    groups: Vec<Group<'a>>,
}

pub fn draw(picture: &Picture) -> Result<String> {
    svg::check_fit(picture)?;
    let (calls, steps) = (calls(picture), vec![Vec::new(); picture.tracks.len()]);
    let mut sequence = Sequence { picture, calls, steps, groups: Vec::new() };
    sequence.add_messages();
    ensure!(
        sequence.groups.iter().any(|group| group.message.tag.is_some()),
        "the program sent no messages of its own; pick a collective to draw, as in --call bcast"
    );
    let columns = Vec::from_iter((0..picture.tracks.len()).map(|track| sequence.column(track)));
    ensure!(
        columns.iter().map(Vec::len).sum::<usize>() <= MOST_STEPS,
        "a diagram has room for {MOST_STEPS} steps; pick a collective with --call, or leave out --svg"
    );
    sequence.paint(&columns)
}

/// Each track's outermost calls.
fn calls(picture: &Picture) -> Vec<Vec<Call>> {
    let mut tracks = vec![Vec::<usize>::new(); picture.tracks.len()];
    for (index, span) in picture.spans.iter().enumerate() {
        let is_outside =
            tracks[span.track].last().is_none_or(|&it| picture.spans[it].end < span.start);
        if span.layer == Layer::Mpi && span.start < span.end && is_outside {
            tracks[span.track].push(index);
        }
    }
    let words = |&span: &usize| (picture.spans[span].what, picture.spans[span].source);
    let fold = |spans: Vec<usize>| {
        let runs = spans.chunk_by(|one, next| words(one) == words(next));
        let runs =
            runs.flat_map(|run| run.chunks(if run.len() < FOLD_FROM { 1 } else { run.len() }));
        let end = |run: &[usize]| picture.spans[run[run.len() - 1]].end;
        Vec::from_iter(runs.map(|run| Call { first: run[0], end: end(run), times: run.len() }))
    };
    tracks.into_iter().map(fold).collect()
}

impl Sequence<'_> {
    fn call_at(&self, track: usize, time: u64) -> usize {
        self.calls[track].partition_point(|call| call.end < time)
    }

    fn first_track_of(&self, rank: usize) -> usize {
        self.picture.tracks.partition_point(|track| track.0 < rank)
    }

    fn add_messages(&mut self) {
        let Picture { spans, messages, credits, .. } = self.picture;
        let end_of = |span: usize| (spans[span].track, spans[span].end);
        let mut sent = Vec::from_iter(messages.iter().filter_map(|it| Some((it.send?, it))));
        sent.sort_by_key(|&(send, _)| send);
        let (mut soonest, mut landings) = (HashMap::new(), Vec::new());
        for (_, message) in sent.iter().rev() {
            let never = (self.first_track_of(message.to), u64::MAX);
            let place = soonest.entry((message.from, message.to)).or_insert(never);
            *place = message.matched.map(end_of).filter(|own| own.1 < place.1).unwrap_or(*place);
            landings.push(*place);
        }
        let mut numbers = HashMap::new();
        for ((send, message), landing) in sent.into_iter().zip(landings.into_iter().rev()) {
            let (start, matched) =
                ((spans[send].track, spans[send].start), message.matched.map(end_of));
            let (is_kept, is_eager) =
                (matched != Some(landing), self.picture.name_of(send) == "eager");
            let places = [Some(start), Some(landing), matched];
            let calls = places.map(|it| it.map(|(track, time)| (track, self.call_at(track, time))));
            let key = (calls, is_kept, is_eager, message.bytes, message.tag);
            let group = *numbers.entry(key).or_insert(self.groups.len());
            self.groups.extend((group == self.groups.len()).then_some(Group {
                message,
                is_kept,
                is_eager,
            }));

            if message.tag.is_none() {
                self.add_unseen(group, start, matched);
                continue;
            }
            let mut add = |(track, time): (usize, u64), kind| self.steps[track].push((time, kind));
            let fetched =
                message.arrived.filter(|&it| self.picture.name_of(it).starts_with("fetch"));
            let cleared = message.cleared.filter(|_| fetched.is_none()).map(end_of);
            for (leg, ends) in [
                (Leg::Envelope, Some((start, landing))),
                (Leg::Answer, matched.zip(cleared)),
                (Leg::Data, cleared.zip(message.arrived.map(end_of))),
            ] {
                let Some((tail, head)) = ends else { continue };
                add(tail, Kind::Leave(group, leg));
                add(head, Kind::Land(group, leg));
            }
            matched.filter(|_| is_kept).into_iter().for_each(|it| add(it, Kind::Take(group, 0)));
            fetched.into_iter().for_each(|it| add(end_of(it), Kind::Fetch(group)));
        }
        for &(span, to) in credits {
            self.steps[spans[span].track].push((spans[span].end, Kind::Credit(span, to)));
        }
    }

    fn add_unseen(
        &mut self,
        group: usize,
        (from, sent): (usize, u64),
        matched: Option<(usize, u64)>,
    ) {
        let call = |track: usize, time| self.calls[track].get(self.call_at(track, time));
        let start = call(from, sent).map(|call| self.picture.spans[call.first].start);
        let end = matched.and_then(|(to, time)| Some((to, call(to, time)?.end)));
        if let Some((start, (to, end))) = start.zip(end) {
            self.steps[from].push((start, Kind::Leave(group, Leg::Unseen)));
            self.steps[to].push((end, Kind::Land(group, Leg::Unseen)));
        }
    }

    /// A track's steps in order, each with its count. Identical steps are merged at the position of
    /// the last one.
    fn column(&mut self, track: usize) -> Vec<(Kind, usize)> {
        let mut steps = std::mem::take(&mut self.steps[track]);
        let mut is_busy = vec![false; self.calls[track].len() + 1];
        steps.iter().for_each(|&(time, _)| is_busy[self.call_at(track, time)] = true);
        let mut previous_end = None;
        for (index, call) in self.calls[track].iter().enumerate() {
            let (name, start) =
                (self.picture.name_of(call.first), self.picture.spans[call.first].start);
            let seconds = previous_end.replace(call.end).map_or(0, |end| (start - end) / SECOND);
            steps.extend((seconds > 0).then_some((start, Kind::Pause(seconds, start))));
            let name = name.to_ascii_lowercase();
            if is_busy[index]
                || ["send", "recv", "wait", "probe"].iter().any(|it| name.contains(it))
            {
                steps.extend([(start, Kind::Begin(index)), (call.end, Kind::End(index))]);
            }
        }
        steps.sort_unstable();
        let (mut credits, mut folded) = (0, HashMap::new());
        for (place, (_, kind)) in steps.into_iter().enumerate() {
            credits += usize::from(matches!(kind, Kind::Credit(..)));
            let kind =
                if let Kind::Take(group, _) = kind { Kind::Take(group, credits) } else { kind };
            let (last, times) = folded.entry(kind).or_insert((0, 0));
            (*last, *times) = (place, *times + 1);
        }
        let by_place = folded.into_iter().map(|(kind, (place, times))| (place, (kind, times)));
        BTreeMap::from_iter(by_place).into_values().collect()
    }

    /// Takes each column as far as it can go, in turn: an arrow's head waits for its tail.
    fn paint(&self, columns: &[Vec<(Kind, usize)>]) -> Result<String> {
        let mut cursors =
            Vec::from_iter(columns.iter().map(|steps| Cursor { steps, y: TOP, top: TOP }));
        let (mut svg, mut tails) = (Svg::default(), HashMap::new());
        while cursors.iter().any(|cursor| !cursor.steps.is_empty()) {
            let mut has_moved = false;
            for (track, cursor) in cursors.iter_mut().enumerate() {
                while self.paint_step(track, cursor, &mut tails, &mut svg).is_some() {
                    (cursor.steps, has_moved) = (&cursor.steps[1..], true);
                }
            }
            ensure!(
                has_moved,
                "in this trace a message arrives before it is sent; trace the job again"
            );
        }
        let bottom = cursors.iter().map(|cursor| cursor.y).max().unwrap_or(TOP) + 12;
        for (track, &(rank, thread)) in self.picture.tracks.iter().enumerate() {
            let thread = if thread > 0 { format!(", thread {thread}") } else { String::new() };
            svg.column(x_of(track), bottom, &format!("rank {rank}{thread}"));
        }
        Ok(svg.finish((x_of(cursors.len() - 1) + MARGIN, bottom + 12)))
    }

    /// `None` if the cursor has no next step, or cannot take it yet.
    fn paint_step(
        &self,
        track: usize,
        cursor: &mut Cursor,
        tails: &mut Tails,
        svg: &mut Svg,
    ) -> Option<()> {
        let (&(kind, times), x) = (cursor.steps.first()?, x_of(track));
        let edge = |x: usize, other: usize| if other < x { x - 5 } else { x + 5 };
        let is_outer = track == 0 && self.picture.tracks.len() > 1;
        let note = |svg: &mut Svg, y: usize, colour, text: &str| {
            svg.label((if is_outer { x - 14 } else { x + 14 }, y + 4), !is_outer, colour, text);
        };
        let caption = |svg: &mut Svg, y: usize, towards: usize, text: &str| {
            svg.label((if towards < x { x - 16 } else { x + 16 }, y - 5), towards >= x, BLUE, text);
        };
        match kind {
            Kind::Pause(seconds, _) => {
                note(svg, cursor.y + 2 * ROW, FAINT, &format!("no MPI call for {seconds} s"));
                cursor.y += 3 * ROW;
            }
            Kind::Begin(call) => {
                (cursor.top, cursor.y) = (cursor.y + 10, cursor.y + ROW);
                note(svg, cursor.y, INK, &self.title(&self.calls[track][call]));
            }
            Kind::End(_) => {
                cursor.y += 10;
                svg.bar(x, cursor.top, cursor.y);
            }
            Kind::Leave(group, Leg::Unseen) => {
                tails.insert((group, Leg::Unseen), (x, cursor.y));
            }
            Kind::Land(group, Leg::Unseen) => {
                cursor.y = cursor.y.max(tails.get(&(group, Leg::Unseen))?.1)
            }
            Kind::Leave(group, leg) => {
                let Message { from, to, .. } = *self.groups[group].message;
                let towards = x_of(self.first_track_of(if leg == Leg::Answer { from } else { to }));
                cursor.y += ROW + 10;
                caption(svg, cursor.y, towards, &counted(times, &self.groups[group].caption(leg)));
                tails.insert((group, leg), (x, cursor.y));
            }
            Kind::Land(group, leg) => {
                let &(tail_x, tail_y) = tails.get(&(group, leg))?;
                cursor.y = (cursor.y + ROW).max(tail_y + 14);
                svg.arrow((edge(tail_x, x), tail_y), (edge(x, tail_x), cursor.y));
                let text = self.groups[group].landing(leg, times);
                // An arrow from a rank to itself is drawn where the label would go.
                cursor.y += if tail_x == x { ROW - 4 } else { 0 };
                text.iter().for_each(|text| note(svg, cursor.y, FAINT, text));
            }
            Kind::Take(group, _) | Kind::Fetch(group) => {
                cursor.y += ROW;
                let what = self.groups[group].subject(times);
                let text = match kind {
                    Kind::Fetch(_) => "fetches the data itself".into(),
                    _ => format!("matches {what}, kept"),
                };
                note(svg, cursor.y, FAINT, &text);
            }
            Kind::Credit(_, to) => {
                let towards = x_of(self.first_track_of(to));
                cursor.y += ROW + 4;
                caption(svg, cursor.y, towards, "credit");
                svg.arrow((edge(x, towards), cursor.y), (edge(towards, x), cursor.y + 14));
            }
        }
        Some(())
    }

    /// A receive's tag is shown, since no arrow has it.
    fn title(&self, call: &Call) -> String {
        let Span { name, what, .. } = self.picture.spans[call.first];
        let [name, what] = [name, what].map(|it| &self.picture.texts[it]);
        let tag = what.split(", ").find_map(|argument| argument.strip_prefix("tag="));
        let title = match tag.filter(|_| what.contains("source=")) {
            Some("MPI_ANY_TAG") => format!("{name}, any tag"),
            Some(tag) => format!("{name}, tag {tag}"),
            None => name.clone(),
        };
        let fate = if what.ends_with("did not return") { ", never ends" } else { "" };
        counted(call.times, &(title + fate))
    }
}

/// Where each arrow that has been begun begins.
type Tails = HashMap<(usize, Leg), svg::Point>;

/// How far one column has been painted.
struct Cursor<'a> {
    steps: &'a [(Kind, usize)],
    y: usize,
    /// Of the call that it is in.
    top: usize,
}

impl Group<'_> {
    fn caption(&self, leg: Leg) -> String {
        let bytes = ExactBytes(self.message.bytes as usize);
        let tag = self.message.tag.map(|tag| format!(", tag {tag}")).unwrap_or_default();
        match leg {
            Leg::Envelope if self.is_eager => format!("{bytes}{tag}"),
            Leg::Envelope => format!("envelope only{tag}"),
            Leg::Answer => "clear to send".into(),
            Leg::Data | Leg::Unseen => format!("data, {bytes}"),
        }
    }

    /// What the receiver does.
    fn landing(&self, leg: Leg, times: usize) -> Option<String> {
        let subject = self.subject(times);
        match leg {
            Leg::Envelope if self.message.matched.is_none() => {
                Some(format!("never matches {subject}"))
            }
            Leg::Envelope if self.is_kept => Some(format!("no match: keeps {subject}")),
            Leg::Envelope => Some(format!("matches {subject}")),
            _ => None,
        }
    }

    fn subject(&self, times: usize) -> String {
        match (times, self.message.tag) {
            (1, Some(tag)) => format!("tag {tag}"),
            _ => format!(
                "{} {}",
                Count(times as u64),
                if self.is_eager { "messages" } else { "envelopes" }
            ),
        }
    }
}

fn x_of(track: usize) -> usize {
    MARGIN + track * GAP
}

fn counted(times: usize, text: &str) -> String {
    if times == 1 { text.into() } else { format!("{} × {text}", Count(times as u64)) }
}
