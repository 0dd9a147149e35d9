//! The messages of a window. They are ordinary ones, on the window's own context, so any PML will do.
//!
//! An origin sends a *batch* of orders, and the target sends one *reply* when it has obeyed them all:
//!
//! ```text
//! batch:  reply's tag | Order | its list of runs | its operands | Order | …
//! reply:  error class | what the first order fetched | what the next fetched | …
//! ```
//!
//! A batch in shared memory has no reply: each order is followed by room for what it fetches.

use std::rc::Rc;

use glass_coll::Operator;
use glass_pml::{Buffer, Envelope, Mode, Pattern, Primitive, Request, Status};
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use super::action::Access;
use super::footprint::{Footprint, Runs};
use crate::objects::communicator::Communicator;

pub const BATCH: i32 = 0;
/// The data of a [`Verb::LargePut`], and of a [`Verb::LargeGet`].
pub const PUT_DATA: i32 = 1;
pub const GET_DATA: i32 = 2;
pub const POST: i32 = 3;
pub const COMPLETE: i32 = 4;
/// There is a batch in shared memory.
pub const LOOK: i32 = 5;
/// Replies may overtake each other, so each has a tag of its own from here on.
pub const FIRST_REPLY: i32 = 100;

/// The longest batch, and the longest reply.
pub const CAPACITY: usize = 32 << 10;
/// The number at the front of both.
pub type Header = i64;

/// In a reply, in place of an error class.
pub const BUSY: i32 = -1;

pub const OPERATORS: [Operator; 14] = {
    use Operator::*;
    [
        Sum, Product, Min, Max, BitAnd, BitOr, BitXor, LogicalAnd, LogicalOr, LogicalXor, MinLoc,
        MaxLoc, Replace, NoOp,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(u32)]
pub enum Verb {
    Put,
    Get,
    /// The data go in a message of their own, from the program's buffer straight to the window.
    LargePut,
    LargeGet,
    Accumulate,
    GetAccumulate,
    CompareAndSwap,
    LockShared,
    /// If the lock is not to be had at once, the reply is [`BUSY`].
    TryLockShared,
    LockExclusive,
    Unlock,
}

// ANCHOR: order
#[derive(Clone, Copy, Debug, TryFromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Order {
    pub verb: Verb,
    /// Places in [`OPERATORS`] and in `Primitive::ALL`.
    pub operator: u8,
    pub primitive: u8,
    /// How many irregular runs follow.
    pub listed: u16,
    pub runs: Runs,
}
// ANCHOR_END: order

impl Order {
    /// An order about plain bytes, or about no memory.
    pub fn new(verb: Verb, runs: Runs) -> Order {
        Order { verb, operator: 0, primitive: Primitive::Byte as u8, listed: 0, runs }
    }

    /// An order whose data lie in its batch.
    #[inline]
    pub fn of(footprint: Footprint, access: Access) -> Order {
        let (verb, operator) = match access {
            Access::Put { .. } => (Verb::Put, 0),
            Access::Get { .. } => (Verb::Get, 0),
            Access::CompareAndSwap { .. } => (Verb::CompareAndSwap, 0),
            Access::Accumulate { update, result: None, .. } => {
                (Verb::Accumulate, update.operator as u8)
            }
            Access::Accumulate { update, .. } => (Verb::GetAccumulate, update.operator as u8),
        };
        let Footprint { runs, list, primitive } = footprint;
        Order { verb, operator, primitive: primitive as u8, listed: list.len() as u16, runs }
    }
}

/// Sends and receives among the window's ranks.
pub struct Messenger(pub Rc<Communicator>);

impl Messenger {
    pub fn send(&self, to: usize, tag: i32, data: &Buffer) -> Request {
        let Communicator { context, rank: source, ref group, ref progress, .. } = *self.0;
        let peer = group.peer(to as u32).expect("the rank has been checked");
        progress.pml().isend(peer, Envelope { context, source, tag }, data, Mode::Standard)
    }

    pub fn receive(&self, from: Option<usize>, tag: i32, into: &Buffer) -> Request {
        let (context, source) = (self.0.context, from.map(|rank| rank as u32));
        self.0.progress.pml().irecv(Pattern { context, source, tag: Some(tag) }, into)
    }

    pub fn test(&self, request: Request) -> Option<Status> {
        match request {
            Request::DONE => Some(Status::default()),
            _ => self.0.progress.pml().test(request),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_primitives_are_listed_in_the_order_of_their_numbers() {
        assert!(OPERATORS.iter().enumerate().all(|(place, &it)| it as usize == place));
        assert!(Primitive::ALL.iter().enumerate().all(|(place, &it)| it as usize == place));
    }
}
