//! Whose fragment is this, and whose system call?
//!
//! Below the PML nobody knows of messages. But between two ranks, each kind of fragment leaves in the
//! order of the steps that called for it, so following those steps finds its message.

use std::collections::{HashMap, VecDeque};

use glass_narration::sentence::is_inward;

use super::picture::{Message, Picture};
use crate::{Layer, Load};

/// A fragment or a system call.
pub struct Carrier {
    pub span: usize,
    pub peer: usize,
    pub load: Option<Load>,
    pub bytes: u64,
}

enum Step<'a> {
    Carrier(&'a Carrier),
    /// One of this message's own spans.
    Of(usize),
    Gap,
}

/// What one rank has under way with one peer. All but the system calls are messages.
#[derive(Default)]
struct Link<'a> {
    to_answer: VecDeque<usize>,
    /// Each with the bytes that it has yet to send.
    streams: VecDeque<(usize, u64)>,
    fetched: VecDeque<usize>,
    /// That of the latest fragment.
    sent: Option<usize>,
    reads: Vec<&'a Carrier>,
    writes: Vec<usize>,
}

impl Picture {
    /// Adds the `carriers` to the steps of their messages.
    pub fn complete_ways(&mut self, carriers: &[Carrier]) {
        let owned =
            self.messages.iter().zip(0..).flat_map(|(message, number)| {
                message.steps.iter().map(move |&span| (span, number))
            });
        let owners = HashMap::<_, _>::from_iter(owned);
        let gaps = (0..self.spans.len()).filter(|&span| self.name_of(span) == "events dropped");
        let mut steps = Vec::from_iter(gaps.map(|span| (span, Step::Gap)));
        steps.extend(carriers.iter().map(|carrier| (carrier.span, Step::Carrier(carrier))));
        let in_pml = owners.iter().filter(|&(&span, _)| self.spans[span].layer == Layer::Pml);
        steps.extend(in_pml.map(|(&span, &message)| (span, Step::Of(message))));
        // A span ends when its event happens.
        steps.sort_by_key(|&(span, _)| (self.spans[span].end, span));

        let mut links = HashMap::<(usize, usize), Link>::new();
        for (span, step) in steps {
            let rank = self.rank_of(span);
            match step {
                Step::Gap => links.retain(|&(own, _), _| own != rank),
                Step::Of(number) => {
                    let Message { from, to, send, .. } = self.messages[number];
                    let peer = if rank == from { to } else { from };
                    if send.is_some_and(|send| send != span) {
                        self.follow(number, span, links.entry((rank, peer)).or_default());
                    }
                }
                Step::Carrier(carrier) => {
                    let link = links.entry((rank, carrier.peer)).or_default();
                    match self.spans[span].layer {
                        Layer::Os if is_inward(self.name_of(span)) => link.reads.push(carrier),
                        Layer::Os => link.writes.push(span),
                        _ => self.send_fragment(carrier, owners.get(&span).copied(), link),
                    }
                }
            }
        }
    }

    /// Takes note of a `span` in which something of a message has come.
    fn follow(&mut self, number: usize, span: usize, link: &mut Link) {
        let Message { send, matched, cleared, arrived, bytes, .. } = self.messages[number];
        let is_eager = send.is_some_and(|send| self.name_of(send) == "eager");
        if matched == Some(span) && !is_eager {
            link.to_answer.push_back(number);
        } else if cleared == Some(span) && bytes > 0 {
            link.streams.push_back((number, bytes));
        } else if self.is_fetch(span) {
            link.fetched.push_back(number);
        }
        // It took the latest reads, as many as hold its bytes. A match in the queue takes none.
        let has_data = arrived == Some(span) || is_eager;
        let mut wanted = if has_data { bytes.max(1) } else { 1 };
        let sent = send.map_or(0, |send| self.spans[send].start);
        while wanted > 0
            && self.name_of(span) != "match"
            && let Some(read) = link.reads.pop_if(|read| self.spans[read.span].start >= sent)
        {
            self.messages[number].steps.push(read.span);
            wanted = wanted.saturating_sub(read.bytes);
        }
    }

    /// An envelope's fragment has its `owner` already.
    fn send_fragment(&mut self, fragment: &Carrier, owner: Option<usize>, link: &mut Link) {
        let found = match fragment.load {
            None => None,
            Some(Load::Answer) => link.to_answer.pop_front(),
            Some(Load::Fetched) => link.fetched.pop_front(),
            Some(Load::Data) => self.stream(fragment, &mut link.streams),
        };
        found.iter().for_each(|&number| self.messages[number].steps.push(fragment.span));
        // It makes at most one system call. Any before that pushed on the previous fragment's bytes.
        let start = self.spans[fragment.span].start;
        let own = link.writes.pop_if(|write| self.spans[*write].start >= start);
        let earlier = std::mem::take(&mut link.writes);
        link.sent.iter().for_each(|&number| self.messages[number].steps.extend(&earlier));
        link.sent = owner.or(found);
        link.sent.iter().for_each(|&number| self.messages[number].steps.extend(own));
    }

    fn stream(&self, fragment: &Carrier, streams: &mut VecDeque<(usize, u64)>) -> Option<usize> {
        // A sender stops, with no event, when it hears that the rest has been fetched.
        let is_over = |&(number, _): &(usize, u64)| {
            let arrived = self.messages[number].arrived.filter(|&it| self.is_fetch(it));
            arrived.is_some_and(|it| self.spans[it].end < self.spans[fragment.span].end)
        };
        while streams.len() > 1 && streams.front().is_some_and(is_over) {
            streams.pop_front();
        }
        let (number, left) = streams.pop_front()?;
        if left > fragment.bytes {
            streams.push_front((number, left - fragment.bytes));
        }
        Some(number)
    }

    fn is_fetch(&self, span: usize) -> bool {
        self.name_of(span) == "fetch the data"
    }
}
