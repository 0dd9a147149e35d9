//! The two halves of an MTL that can be written alone: its queues, and its protocol.

use glass_btl::{Peer, Result};
use glass_pml::{Buffer, Envelope, Mode, Pattern, Ticket};

use super::Link;

/// One rank's matching: receives `R` that wait for messages, and messages `M` that wait for receives.
pub trait Matching<R, M> {
    /// A receive is posted. Returns it with its message, or else keeps it.
    fn post(&mut self, pattern: Pattern, receive: R) -> Option<(R, M)>;

    /// A message arrives. Returns it with its receive, or else keeps it.
    fn arrive(&mut self, envelope: Envelope, message: M) -> Option<(R, M)>;

    /// The message that a receive with this pattern would get now. It stays where it is.
    fn probe(&mut self, pattern: Pattern) -> Option<&M>;

    /// Takes out the waiting receive for which `is_it` says yes, if there is one.
    fn cancel(&mut self, is_it: &dyn Fn(&R) -> bool) -> Option<R>;
}

/// A message's first packet. It travels with the envelope, and waits at the receiver for a match.
#[derive(Debug)]
pub enum Opening {
    /// All of the message.
    Eager(Vec<u8>),
    /// "I have a message for you."
    Offer {
        /// The sender's name for it.
        send: Ticket,
        /// Its length.
        len: usize,
    },
}

/// Any later packet. It is handed over as soon as it arrives, in any order.
#[derive(Debug)]
pub enum Sequel {
    /// "Your offer has matched: go ahead."
    Accept {
        /// From the offer.
        send: Ticket,
        /// The receiver's name for the transfer.
        receive: Ticket,
        /// How many bytes to send.
        len: usize,
    },
    /// A piece of the message.
    Data {
        /// From the acceptance.
        receive: Ticket,
        /// Where in the message it begins.
        offset: usize,
        /// At most [`Link::max_payload`] bytes.
        bytes: Vec<u8>,
    },
}

/// How one rank's data moves. Each rank numbers its own tickets, so two ranks may use the same one.
pub trait Protocol {
    /// A send starts. Call [`Link::open`] once, and see that the ticket is completed in the end.
    fn send(
        &mut self,
        link: &mut Link,
        send: Ticket,
        to: Peer,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()>;

    /// A receive has matched a message's opening. `into` may be shorter or longer than the message.
    fn matched(
        &mut self,
        link: &mut Link,
        receive: Ticket,
        into: &Buffer,
        from: Peer,
        opening: Opening,
    ) -> Result<()>;

    /// A later packet has arrived.
    fn sequel(&mut self, link: &mut Link, from: Peer, sequel: Sequel) -> Result<()>;
}
