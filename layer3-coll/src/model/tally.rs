//! The record of one run.

/// What an algorithm did. If it was [cut](Tally::cut) short, each number is a lower bound.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// The longest chain of messages in which each had to wait for the one before.
    pub rounds: usize,
    /// Of all ranks together.
    pub messages: u64,
    /// In those messages.
    pub bytes: u128,
    /// When the last rank left the call.
    pub seconds: f64,
    /// Up to `ROUNDS_KEPT` rounds.
    pub first_rounds: Vec<Round>,
    /// Up to `HOPS_KEPT` messages.
    pub first_hops: Vec<Hop>,
    /// Why the run did not reach its end.
    pub cut: Option<Cut>,
}

/// What a run had too little of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// [Patience](super::Question::patience).
    Time,
    /// Room for the requests that were open at once.
    Memory,
}

/// One message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hop {
    /// The sender's rank.
    pub from: usize,
    /// The receiver's.
    pub to: usize,
    /// Its length.
    pub bytes: usize,
    /// Counted from 1.
    pub round: usize,
    /// When it left, in seconds.
    pub start: f64,
    /// When all of it had arrived.
    pub end: f64,
}

/// The messages of one round. A rank sends at most one of them, and receives at most one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Round {
    /// Each one's sender and receiver.
    pub pairs: Vec<(usize, usize)>,
    /// The bytes in the longest.
    pub longest: usize,
    /// When the last had arrived, in seconds.
    pub end: f64,
}

impl Tally {
    /// How many rounds are recorded in detail.
    const ROUNDS_KEPT: usize = 32;
    /// How many messages are.
    const HOPS_KEPT: usize = 10_000;

    pub(super) fn add(&mut self, hop: Hop) {
        self.rounds = self.rounds.max(hop.round);
        self.messages += 1;
        self.bytes += hop.bytes as u128;
        self.seconds = self.seconds.max(hop.end);
        if self.first_hops.len() < Self::HOPS_KEPT {
            self.first_hops.push(hop);
        }
        if hop.round <= Self::ROUNDS_KEPT {
            self.first_rounds.resize_with(self.rounds.min(Self::ROUNDS_KEPT), Round::default);
            let round = &mut self.first_rounds[hop.round - 1];
            round.pairs.push((hop.from, hop.to));
            round.longest = round.longest.max(hop.bytes);
            round.end = round.end.max(hop.end);
        }
    }
}
