//! What the events say has become of each message and fragment. Nothing here decides anything.

use std::collections::VecDeque;

use glass_btl::{Event, Peer};
use glass_narration::sentence::Purpose;
use glass_narration::units::ExactBytes;
use glass_pml::Request;

pub struct Message {
    /// A letter or two, by which the page calls it.
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub sequence: u32,
    pub tag: i32,
    pub bytes: usize,
    pub is_eager: bool,
    /// It has overtaken another, and waits for its turn.
    pub is_early: bool,
    /// The number of the request that it has matched.
    pub receive: Option<u64>,
    pieces_sent: usize,
}

pub struct Fragment {
    pub from: usize,
    pub to: usize,
    pub purpose: Purpose,
    /// The name of the message that it serves, if any.
    pub message: String,
    pub load: String,
    /// The steps in which it left and arrived.
    pub left: usize,
    pub arrived: Option<usize>,
}

#[derive(Default)]
pub struct Ledger {
    pub messages: Vec<Message>,
    /// In the order in which they were sent, which is how the wire numbers them.
    pub fragments: Vec<Fragment>,
    /// The message that was last sent or cleared, and so the one whose fragments come next.
    leaving: usize,
    /// Rendezvous messages that have matched, and whose senders have yet to be told.
    accepted: VecDeque<usize>,
}

impl Ledger {
    /// The place in `messages` of the one that its sender and receiver know by this number.
    pub fn position(&self, from: usize, to: usize, sequence: u32) -> usize {
        let is_it = |it: &Message| (it.from, it.to, it.sequence) == (from, to, sequence);
        self.messages
            .iter()
            .position(is_it)
            .expect("a message is sent before anything else befalls it")
    }

    /// The name of the message that a receive of `rank` has matched.
    pub fn received_by(&self, rank: usize, receive: Request) -> &str {
        let is_it = |it: &&Message| it.to == rank && it.receive == Some(receive.number());
        self.messages.iter().find(is_it).map_or("", |message| &message.name)
    }

    /// Takes note of an event of `rank`. If that is a send, the message gets this `name`.
    pub fn note(&mut self, step: usize, rank: usize, event: Event, name: &str) {
        let incoming = |from: Peer, sequence| self.position(from.index(), rank, sequence);
        match event {
            Event::Send { to, sequence, tag, bytes, protocol, .. } => {
                self.leaving = self.messages.len();
                self.messages.push(Message {
                    name: name.into(),
                    from: rank,
                    to: to.index(),
                    sequence,
                    tag,
                    bytes,
                    is_eager: protocol == "eager",
                    is_early: false,
                    receive: None,
                    pieces_sent: 0,
                });
            }
            Event::Early { from, sequence, .. } | Event::Unexpected { from, sequence, .. } => {
                let at = incoming(from, sequence);
                self.messages[at].is_early = matches!(event, Event::Early { .. });
            }
            Event::Matched { from, sequence, receive, .. } => {
                let at = incoming(from, sequence);
                let message = &mut self.messages[at];
                (message.is_early, message.receive) = (false, Some(receive));
                self.accepted.extend((!message.is_eager).then_some(at));
            }
            Event::Cleared { to, sequence, .. } => {
                self.leaving = self.position(rank, to.index(), sequence);
            }
            Event::FragmentSent { to, tag, bytes, .. } => {
                let purpose = Purpose::of(tag);
                let (message, load) = self.describe(purpose, bytes);
                let (from, to, left) = (rank, to.index(), step);
                self.fragments.push(Fragment {
                    from,
                    to,
                    purpose,
                    message,
                    load,
                    left,
                    arrived: None,
                });
            }
            _ => {}
        }
    }

    fn describe(&mut self, purpose: Purpose, bytes: usize) -> (String, String) {
        let (at, load) = match purpose {
            Purpose::Eager => (Some(self.leaving), format!("envelope and {}", ExactBytes(bytes))),
            Purpose::Envelope => (Some(self.leaving), "envelope alone".into()),
            Purpose::ClearToSend => (self.accepted.pop_front(), "clear to send".into()),
            Purpose::Data => {
                let pieces = &mut self.messages[self.leaving].pieces_sent;
                *pieces += 1;
                (Some(self.leaving), format!("piece {pieces}, {}", ExactBytes(bytes)))
            }
            Purpose::Credit => (None, "credit".into()),
            Purpose::Fetched | Purpose::Cancellation | Purpose::Lifeline => {
                unreachable!("the lab has no cause for them")
            }
        };
        (at.map_or(String::new(), |at| self.messages[at].name.clone()), load)
    }
}
