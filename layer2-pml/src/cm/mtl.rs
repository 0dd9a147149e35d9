//! The Matching Transport Layer's interface: a network that is given whole messages and receives.

use glass_btl::{Btl, Peer, Result, Sleep};

use crate::{Backlog, Buffer, Envelope, Mode, Pattern, Route, Status, Traffic};

/// Names a send or a receive until the MTL completes it. No two in flight are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub u64);

/// A transport that does its own matching, in MPI's order: a message gets the oldest receive that
/// accepts it, and two messages from one sender are matched in the order in which they were sent.
///
/// No method may block. To find its peers, an MTL calls [`Modex::put`](glass_btl::Modex::put) as it
/// opens and [`Modex::entry`](glass_btl::Modex::entry) later. It may keep a clone of a request's
/// buffer until it completes the ticket.
// ANCHOR: trait
pub trait Mtl {
    /// Starts a send.
    fn isend(
        &mut self,
        ticket: Ticket,
        to: Peer,
        envelope: Envelope,
        data: &Buffer,
        mode: Mode,
    ) -> Result<()>;

    /// Starts a receive.
    fn irecv(&mut self, ticket: Ticket, pattern: Pattern, into: &Buffer) -> Result<()>;

    /// Moves whatever can move, and completes each finished ticket once. Did anything move?
    fn progress(&mut self, complete: &mut dyn FnMut(Ticket, Status)) -> Result<bool>;
    // ANCHOR_END: trait

    /// The message that a receive with this pattern would get now.
    fn probe(&mut self, pattern: Pattern) -> Result<Option<Status>>;

    /// [`Mtl::probe`], and the message is taken out of matching under a number: its claim.
    fn mprobe(&mut self, pattern: Pattern) -> Result<Option<(u64, Status)>>;

    /// Starts receiving a message that was claimed.
    fn imrecv(&mut self, ticket: Ticket, claim: u64, into: &Buffer) -> Result<()>;

    /// Withdraws a request if it has not been matched. Either way its ticket must still complete.
    fn cancel(&mut self, ticket: Ticket) -> Result<()>;

    /// The rank is about to sleep: has `sleep` end when [`Mtl::progress`] may have work.
    fn arm(&mut self, sleep: &mut Sleep) -> Result<()>;

    /// The rank is awake again.
    fn disarm(&mut self) {}

    /// As [`Pml::shares_memory_with`](crate::Pml::shares_memory_with). A loaded MTL is not asked.
    fn shares_memory_with(&mut self, _peer: Peer) -> bool {
        false
    }

    /// As [`Pml::wake`](crate::Pml::wake). A loaded MTL is not asked.
    fn wake(&mut self, _peer: Peer) -> Result<()> {
        Ok(())
    }

    /// As [`Pml::wrap_btls`](crate::Pml::wrap_btls). A loaded MTL is not asked.
    fn wrap_btls(&mut self, _wrap: &dyn Fn(Box<dyn Btl>) -> Box<dyn Btl>) {}

    /// As [`Pml::traffic`](crate::Pml::traffic). A loaded MTL is not asked.
    fn traffic(&self) -> Option<Traffic> {
        None
    }

    /// As [`Pml::backlog`](crate::Pml::backlog), with tickets for requests. A loaded MTL is not asked.
    fn backlog(&self) -> Option<Backlog> {
        None
    }

    /// As [`Pml::route`](crate::Pml::route). A loaded MTL is not asked.
    fn route(&mut self, _peer: Peer) -> Option<Route> {
        None
    }
}
