//! One call's records, and the lines that they make.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::time::Instant;

use glass_btl::{Event, is_collective_context};
use glass_narration::order::{merged, top_down};
use glass_report::journal::{self, Record};

use super::sentence::{Layer, sentence};
use super::site::Site;
use crate::units::Count;

/// A call keeps no more than this of its records.
const MOST_BYTES: usize = 4 << 20;
const MOST_LINES: usize = 60;

pub struct CallLog {
    pub site: Rc<Site>,
    /// When the first record that is not yet narrated was read, if it has one.
    pub since: Option<Instant>,
    /// Has a part been narrated while the call was under way?
    pub is_begun: bool,
    /// The time of its last send or match. Calls are narrated in this order, so that no receive
    /// comes before its send.
    pub time: u64,
    /// A hash of the decisions made in the call. Calls that made the same ones have the same shape.
    pub shape: u64,
    /// They become text only if the call is narrated, and in a loop few are.
    records: Vec<u8>,
    records_left_out: u64,
}

impl CallLog {
    pub fn new(site: Rc<Site>, time: u64, begin: &[u8], now: Instant) -> CallLog {
        let mut records = Vec::with_capacity(512);
        records.extend_from_slice(begin);
        let (is_begun, shape, records_left_out) = Default::default();
        CallLog { site, since: Some(now), is_begun, time, shape, records, records_left_out }
    }

    pub fn add(&mut self, time: u64, event: &Event, record: &[u8]) {
        match self.records.len() < MOST_BYTES {
            true => self.records.extend_from_slice(record),
            false => self.records_left_out += 1,
        }
        // Only decisions that the programmer can influence count. The order of arrival within a
        // collective does not.
        let decision = match *event {
            Event::Send { because, .. } => because,
            Event::Collective { algorithm, .. } => algorithm,
            Event::Matched { waited: true, context, .. } if !is_collective_context(context) => {
                "waited"
            }
            _ => "",
        };
        if !decision.is_empty() {
            let mut hasher = DefaultHasher::new();
            decision.hash(&mut hasher);
            let hash = hasher.finish();
            self.shape |= 1 << (hash % 64) | 1 << (hash / 64 % 64);
        }
        if let Event::Send { .. } | Event::Matched { .. } = event {
            self.time = time;
        }
    }

    /// Takes the lines that have not been narrated yet.
    pub fn take_lines(&mut self, depth: Layer) -> Vec<(Layer, String)> {
        let (records, mut lines, mut events) = (std::mem::take(&mut self.records), vec![], vec![]);
        for (_, record, _) in journal::records(&records) {
            match record {
                Record::Begin { words, names, .. } => {
                    let (function, arguments) =
                        (&self.site.function, self.site.arguments(words, names));
                    if !arguments.is_empty() {
                        lines.push((Layer::Mpi, format!("{function}({arguments})")));
                    }
                }
                Record::Event { event } if Layer::of(&event) <= depth => events.push(event),
                _ => {}
            }
        }
        let events = merged(top_down(events)).into_iter();
        lines.extend(
            events.filter_map(|(event, times)| Some((Layer::of(&event), sentence(&event, times)?))),
        );
        let more = lines.len().saturating_sub(MOST_LINES) as u64
            + std::mem::take(&mut self.records_left_out);
        if more > 0 {
            lines.truncate(MOST_LINES);
            lines.push((
                Layer::Mpi,
                format!("... and {} more steps, which --trace would show", Count(more)),
            ));
        }
        (self.since, self.is_begun) = (None, true);
        lines
    }
}
