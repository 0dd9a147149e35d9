//! What the page draws: a trace's spans, with their messages and collectives worked out.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::trace::{Trace, TraceEvent};
use crate::observer::{Layer, RANKS_APART};

/// Times are nanoseconds from the first event. Everything refers to everything else by index.
#[derive(Default, Serialize)]
pub struct Picture {
    program: String,
    dropped: Vec<u64>,
    texts: Vec<String>,
    /// A rank and a thread.
    tracks: Vec<(usize, u64)>,
    /// In the order of their beginnings.
    spans: Vec<Span>,
    messages: Vec<Message>,
    collectives: Vec<Collective>,
}

/// Its track, layer, start and end, and the texts that are its name, its sentence and its source line.
#[derive(Clone, Copy, Serialize)]
struct Span(usize, usize, u64, u64, usize, usize, usize);

#[derive(Default, Serialize)]
struct Message {
    from: usize,
    to: usize,
    bytes: u64,
    /// All of the spans that belong to it.
    steps: Vec<usize>,
    /// Either may have been dropped, or never have happened.
    send: Option<usize>,
    matched: Option<usize>,
    /// How long the receiver had waited when the send began, and in which span.
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<(u64, usize)>,
    /// Within its collective, from 1.
    round: usize,
}

#[derive(Default, Serialize)]
struct Collective {
    /// One for each rank.
    spans: Vec<usize>,
    messages: Vec<usize>,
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

        let mut picture =
            Picture { program: about.program, dropped: about.dropped, ..Picture::default() };
        let [mut texts, mut messages, mut collectives] = <[Numbering; 3]>::default();
        let (origin, mut probes) =
            (events.first().map_or(0.0, |it| it.ts), vec![None; tracks.len()]);
        let mut waits = HashMap::new();
        for (index, event) in events.into_iter().enumerate() {
            let (rank, track) = (track_of(&event).0, tracks[&track_of(&event)]);
            let TraceEvent { ts, dur, cat, name, args, .. } = event;
            let layer = Layer::named(&cat).unwrap_or(Layer::Mpi);
            if layer == Layer::Mpi {
                probes[track] = name.to_ascii_lowercase().contains("probe").then_some(index);
            }
            let collective = args.collective.map(|key| {
                collectives.of(key, &mut picture.collectives, |_| Collective::default())
            });
            if let Some(key) = args.message {
                let number = messages.of(key, &mut picture.messages, |_| Message::default());
                let message = &mut picture.messages[number];
                message.steps.push(index);
                if let Some(to) = args.to.map(|to| to as usize).filter(|&to| to < ranks) {
                    (message.from, message.to, message.bytes, message.send) =
                        (rank, to, args.bytes, Some(index));
                    collective
                        .into_iter()
                        .for_each(|it| picture.collectives[it].messages.push(number));
                }
                message.matched = name.ends_with("match").then_some(index).or(message.matched);
                let wait = match &*name {
                    "wait and match" => Some(index),
                    // A probe has waited for the last message that came during it.
                    "unexpected" => probes[track],
                    _ => None,
                };
                waits.extend(wait.map(|wait| (wait, number)));
            } else if let Some(collective) = collective.filter(|_| layer == Layer::Coll) {
                picture.collectives[collective].spans.push(index);
            }
            let [start, end] = [ts, ts + dur].map(|time| ((time - origin) * 1000.0).round() as u64);
            let [name, what, source] = [name, args.what, args.source]
                .map(|text| texts.of(text, &mut picture.texts, String::clone));
            picture.spans.push(Span(track, layer as usize, start, end, name, what, source));
        }
        picture.tracks = tracks.into_keys().collect();
        waits.into_iter().for_each(|(wait, message)| picture.measure_lateness(message, wait));
        (0..picture.collectives.len()).for_each(|collective| picture.number_rounds(collective));
        picture
    }

    fn measure_lateness(&mut self, message: usize, wait: usize) {
        let (message, Span(_, _, start, end, ..)) = (&mut self.messages[message], self.spans[wait]);
        let sent = message.send.map_or(0, |send| self.spans[send].2);
        message.late =
            Some((sent.min(end).saturating_sub(start), wait)).filter(|(lost, _)| *lost > 0);
    }

    /// A rank sends one message a round, and each after all that it has received so far.
    fn number_rounds(&mut self, collective: usize) {
        let mut steps = Vec::new();
        for &number in &self.collectives[collective].messages {
            let Message { send, matched, .. } = self.messages[number];
            steps.extend(send.map(|span| (self.spans[span].2, true, number)));
            steps.extend(matched.map(|span| (self.spans[span].3, false, number)));
        }
        steps.sort_unstable();
        let mut rounds = HashMap::new();
        for (_, is_send, number) in steps {
            let message = &mut self.messages[number];
            let reached =
                rounds.entry(if is_send { message.from } else { message.to }).or_insert(0);
            if is_send {
                message.round = *reached + 1;
            }
            *reached = message.round.max(*reached);
        }
    }
}
