//! The messages of one call, from which an algorithm's shape is judged.

use crate::{Verdict, ensure};

const ROUNDS_SHOWN: usize = 12;

/// log₂ `ranks`, rounded up.
pub fn lg(ranks: usize) -> usize {
    ranks.next_power_of_two().ilog2() as usize
}

/// One message.
#[derive(Clone, Copy)]
pub struct Message {
    /// The sender's rank.
    pub from: usize,
    /// The receiver's.
    pub to: usize,
    /// Its length.
    pub bytes: usize,
    /// One more than the round of anything that its sender had sent, or waited for, before.
    pub round: usize,
}

/// What a call did.
pub struct Record {
    /// What was called, in words.
    pub title: String,
    /// How many ranks called it.
    pub ranks: usize,
    /// The component that took the call.
    pub taker: String,
    /// Every message, in the order of sending.
    pub messages: Vec<Message>,
}

impl Record {
    /// The last round.
    pub fn rounds(&self) -> usize {
        self.messages.iter().map(|message| message.round).max().unwrap_or(0)
    }

    /// No rank may send more than `most` of `what`, of which `weigh` says how much a message is.
    pub fn expect_each_sends(
        &self,
        most: usize,
        what: &str,
        weigh: fn(&Message) -> usize,
    ) -> Verdict {
        (0..self.ranks).try_for_each(|rank| {
            let own = self.messages.iter().filter(|message| message.from == rank);
            self.expect_at_most(
                &format!("{what} that rank {rank} sends"),
                most,
                own.map(weigh).sum(),
            )
        })
    }

    /// Fails, showing the messages, if the count of `what` is too high.
    pub fn expect_at_most(&self, what: &str, most: usize, seen: usize) -> Verdict {
        let comparison =
            || format!("too many {what}\n  expected: at most {most}\n  seen:     {seen}");
        ensure(seen <= most, || self.blame(&comparison()))
    }

    /// A `complaint`, with the call's messages round by round.
    pub fn blame(&self, complaint: &str) -> String {
        let mut text = format!("in {}, {complaint}\nThe messages:", self.title);
        for round in 1..=self.rounds().min(ROUNDS_SHOWN) {
            let of_round = self.messages.iter().filter(|message| message.round == round);
            let mut pairs = Vec::from_iter(of_round.map(|message| (message.from, message.to)));
            pairs.sort_unstable();
            text += &format!("\n  round {round:<2}");
            text.extend(pairs.iter().map(|(from, to)| format!("  {from}→{to}")));
        }
        if self.rounds() > ROUNDS_SHOWN {
            text += "\n  and so on";
        }
        text
    }
}
