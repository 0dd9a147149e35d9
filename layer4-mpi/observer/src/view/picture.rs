//! What the page and the diagrams draw: a trace's spans, with their messages and collectives
//! worked out.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Serialize, Serializer};

use super::trace::{Trace, TraceEvent};
use super::ways::Carrier;
use crate::{About, Layer, RANKS_APART};

/// Times are nanoseconds from the first event. Everything refers to everything else by index.
#[derive(Default, Serialize)]
pub struct Picture {
    #[serde(flatten)]
    pub about: About,
    pub texts: Vec<String>,
    /// A rank and a thread.
    pub tracks: Vec<(usize, u64)>,
    /// In the order of their beginnings.
    pub spans: Vec<Span>,
    costs: Vec<Cost>,
    pub messages: Vec<Message>,
    /// Those of collectives in shared memory. For each, the `send` is the awaited rank's part.
    waits: Vec<Message>,
    pub collectives: Vec<Collective>,
    /// The fragments that return credit, and to which rank.
    #[serde(skip)]
    pub credits: Vec<(usize, usize)>,
}

/// A call's span, its bytes, and for how long it waited for which rank, if it did.
type Cost = (usize, u64, Option<(u64, u32)>);

#[derive(Clone, Copy)]
pub struct Span {
    pub track: usize,
    pub layer: Layer,
    pub start: u64,
    pub end: u64,
    /// These three are indices into the picture's texts.
    pub name: usize,
    pub what: usize,
    pub source: usize,
}

impl Serialize for Span {
    /// As an array, since a page may hold a million.
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Span { track, layer, start, end, name, what, source } = *self;
        (track, layer as usize, start, end, name, what, source).serialize(out)
    }
}

#[derive(Default, Serialize)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub bytes: u64,
    /// A collective's has none.
    #[serde(skip)]
    pub tag: Option<i32>,
    /// All of the spans that belong to it.
    pub steps: Vec<usize>,
    /// Either may have been dropped, or never have happened.
    pub send: Option<usize>,
    pub matched: Option<usize>,
    /// In a rendezvous, the sender's wait for the answer and the receiver's for the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleared: Option<usize>,
    #[serde(skip)]
    pub arrived: Option<usize>,
    /// How long the receiver had waited when the send began, and in which span.
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<(u64, usize)>,
    /// Within a collective, the places of its send and its receive in their ranks' order.
    #[serde(skip)]
    pub order: [Option<(u32, Vec<u32>)>; 2],
    /// Within its collective, from 1.
    pub round: usize,
    #[serde(rename = "isEstimate", skip_serializing_if = "std::ops::Not::not")]
    pub is_round_estimated: bool,
}

#[derive(Default, Serialize)]
pub struct Collective {
    pub operation: String,
    /// How many ranks it has. A trace of version 1 does not say.
    size: Option<usize>,
    /// One for each rank.
    pub spans: Vec<usize>,
    pub messages: Vec<usize>,
    waits: Vec<usize>,
}

impl Collective {
    /// Is it a component's preparation, and not a call of the program's?
    pub fn is_set_up(&self) -> bool {
        self.operation == "set-up"
    }
}

/// Numbers things in the order in which they are first seen.
#[derive(Default)]
struct Numbering(HashMap<String, usize>);

impl Numbering {
    fn of<T>(&mut self, key: String, list: &mut Vec<T>, new: impl FnOnce(&String) -> T) -> usize {
        *self.0.entry(key).or_insert_with_key(|key| {
            list.push(new(key));
            list.len() - 1
        })
    }
}

impl Picture {
    pub fn new(trace: Trace) -> Picture {
        let (about, mut events) = (trace.other_data, trace.trace_events);
        let ranks = about.dropped.len();
        events.retain(|it| Layer::named(&it.cat).is_some() && (1..=ranks as u64).contains(&it.pid));
        events.sort_by(|one, other| one.ts.total_cmp(&other.ts));
        let track_of = |event: &TraceEvent| (event.pid as usize - 1, event.tid / RANKS_APART);
        let tracks = (0..ranks).map(|rank| (rank, 0)).chain(events.iter().map(track_of));
        let mut tracks = BTreeMap::from_iter(tracks.map(|track| (track, 0)));
        tracks.values_mut().enumerate().for_each(|(index, number)| *number = index);
        let ours = |rank: Option<u32>| rank.map(|rank| rank as usize).filter(|&rank| rank < ranks);

        let (mut picture, mut carriers) = (Picture { about, ..Picture::default() }, Vec::new());
        let [mut texts, mut messages, mut collectives] = <[Numbering; 3]>::default();
        let (origin, mut probes) =
            (events.first().map_or(0.0, |it| it.ts), vec![None; tracks.len()]);
        let (mut receives, mut arrivals, mut waits) = (HashMap::new(), Vec::new(), Vec::new());
        for (index, event) in events.into_iter().enumerate() {
            let (rank, track) = (track_of(&event).0, tracks[&track_of(&event)]);
            let TraceEvent { ts, dur, cat, name, args, .. } = event;
            let (layer, bytes) =
                (Layer::named(&cat).unwrap_or(Layer::Mpi), args.bytes.unwrap_or(0));
            if layer == Layer::Mpi {
                probes[track] = name.to_ascii_lowercase().contains("probe").then_some(index);
                let has_cost = args.bytes.is_some() || args.waited.is_some();
                picture.costs.extend(has_cost.then_some((index, bytes, args.waited)));
            }
            let load = args.load;
            carriers.extend(ours(args.peer).map(|peer| Carrier { span: index, peer, load, bytes }));
            let collective = args.collective.map(|key| {
                collectives.of(key, &mut picture.collectives, |_| Collective::default())
            });
            if let Some(key) = args.message {
                let number = messages.of(key, &mut picture.messages, |_| Message::default());
                let message = &mut picture.messages[number];
                message.steps.push(index);
                if let Some(to) = ours(args.to) {
                    (message.from, message.to, message.send) = (rank, to, Some(index));
                    (message.bytes, message.tag) = (bytes, args.tag);
                    collective.iter().for_each(|&it| picture.collectives[it].messages.push(number));
                }
                if args.order.is_some() {
                    message.order[usize::from(args.to.is_none())] = args.order;
                }
                match &*name {
                    "match" | "wait and match" => message.matched = Some(index),
                    "wait for the receiver" => message.cleared = Some(index),
                    _ => {}
                }
                let wait = match &*name {
                    "wait and match" => Some(index),
                    // A probe has waited for the last message that came during it.
                    "unexpected" => probes[track],
                    _ => None,
                };
                receives.extend(wait.map(|wait| (wait, number)));
            } else if let Some(from) = ours(args.from) {
                match collective {
                    Some(collective) => waits.push((collective, from, index)),
                    None if name.ends_with("data") => arrivals.push((from, bytes, index)),
                    None => {}
                }
            } else if let Some(collective) = collective.filter(|_| layer == Layer::Coll) {
                picture.collectives[collective].spans.push(index);
                picture.collectives[collective].operation = args.operation.unwrap_or_default();
                picture.collectives[collective].size = args.size;
            }
            picture.credits.extend(ours(args.credit).map(|to| (index, to)));
            let [start, end] = [ts, ts + dur].map(|time| ((time - origin) * 1000.0).round() as u64);
            let [name, what, source] = [name, args.what, args.source.unwrap_or_default()]
                .map(|text| texts.of(text, &mut picture.texts, String::clone));
            picture.spans.push(Span { track, layer, start, end, name, what, source });
        }
        picture.tracks = tracks.into_keys().collect();
        for (wait, number) in receives {
            picture.messages[number].late = picture.lateness(picture.messages[number].send, wait);
        }
        picture.pair_arrivals(arrivals);
        picture.complete_ways(&carriers);
        picture.pair_waits(waits);
        for collective in 0..picture.collectives.len() {
            picture.number_rounds(&picture.collectives[collective].messages.clone());
        }
        picture
    }

    pub fn name_of(&self, span: usize) -> &str {
        &self.texts[self.spans[span].name]
    }

    pub fn rank_of(&self, span: usize) -> usize {
        self.tracks[self.spans[span].track].0
    }

    fn lateness(&self, send: Option<usize>, wait: usize) -> Option<(u64, usize)> {
        let (sent, Span { start, end, .. }) = (self.spans[send?].start, self.spans[wait]);
        Some((sent.min(end).saturating_sub(start), wait)).filter(|(lost, _)| *lost > 0)
    }

    /// Data names only its sender and its length. It belongs to the oldest rendezvous that fits.
    fn pair_arrivals(&mut self, arrivals: Vec<(usize, u64, usize)>) {
        let is_rendezvous =
            |it: &Message| it.send.is_some_and(|it| self.name_of(it) == "rendezvous");
        let numbered = self.messages.iter().enumerate().filter(|(_, it)| is_rendezvous(it));
        let mut matches = Vec::from_iter(numbered.filter_map(|(at, it)| Some((it.matched?, at))));
        matches.sort_unstable();
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        for (_, number) in matches {
            let Message { from, to, bytes, .. } = self.messages[number];
            waiting.entry((from, to, bytes)).or_default().push_back(number);
        }
        for (from, bytes, span) in arrivals {
            let queue = waiting.get_mut(&(from, self.rank_of(span), bytes));
            if let Some(number) = queue.and_then(VecDeque::pop_front) {
                self.messages[number].arrived = Some(span);
                self.messages[number].steps.push(span);
            }
        }
    }

    /// Each of the `waits` is a collective, the rank that was waited for, and the wait.
    fn pair_waits(&mut self, waits: Vec<(usize, usize, usize)>) {
        let mut parts = HashMap::new();
        for (number, Collective { spans, .. }) in self.collectives.iter().enumerate() {
            parts.extend(spans.iter().map(|&span| ((number, self.rank_of(span)), span)));
        }
        for (collective, from, wait) in waits {
            let send @ Some(_) = parts.get(&(collective, from)).copied() else { continue };
            let (to, late, matched) = (self.rank_of(wait), self.lateness(send, wait), Some(wait));
            self.collectives[collective].waits.push(self.waits.len());
            let steps = vec![wait];
            self.waits.push(Message { from, to, steps, send, matched, late, ..Message::default() });
        }
    }
}
