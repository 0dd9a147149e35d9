//! The messages of a window. They are ordinary ones, on the window's own context, so any PML will do.
//!
//! An origin sends a *batch* of orders, and the target sends one *reply* when it has obeyed them all:
//!
//! ```text
//! batch:  reply's tag | Order | its operands | Order | its operands | …
//! reply:  error class | what the first order fetched | what the next fetched | …
//! ```
//!
//! A datatype does not travel: the origin cuts it into evenly spaced runs, one set for each order.

use std::rc::Rc;

use glass_coll::Operator;
use glass_pml::{Buffer, Envelope, Mode, Pattern, Request, Status};
use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use crate::objects::communicator::Communicator;

pub const BATCH: i32 = 0;
/// The data of a [`Verb::LargePut`], and of a [`Verb::LargeGet`].
pub const PUT_DATA: i32 = 1;
pub const GET_DATA: i32 = 2;
pub const POST: i32 = 3;
pub const COMPLETE: i32 = 4;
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
    pub operator: u16,
    pub primitive: u16,
    pub runs: Runs,
}

/// `count` runs of `len` packed bytes, `stride` apart in the target's part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Runs {
    pub offset: isize,
    pub len: usize,
    pub count: usize,
    pub stride: isize,
}
// ANCHOR_END: order

impl Order {
    /// An order about plain bytes, or about no memory.
    pub fn new(verb: Verb, runs: Runs) -> Order {
        Order { verb, operator: 0, primitive: 0, runs }
    }
}

impl Runs {
    /// Gathers evenly spaced runs of one length into sets of at most `most` bytes. No run is longer.
    pub fn gather(
        runs: impl Iterator<Item = (isize, usize)>,
        most: usize,
    ) -> impl Iterator<Item = Runs> {
        let mut runs = runs.peekable();
        std::iter::from_fn(move || {
            let (offset, len) = runs.next()?;
            let stride = runs.peek().map_or(0, |next| next.0.wrapping_sub(offset));
            let (mut count, mut last) = (1, offset);
            while (count + 1) * len <= most
                && let Some(next) = runs.next_if_eq(&(last.wrapping_add(stride), len))
            {
                (count, last) = (count + 1, next.0);
            }
            Some(Runs { offset, len, count, stride })
        })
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
    use glass_pml::Primitive;
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn operators_and_primitives_are_listed_in_the_order_of_their_numbers() {
        assert!(OPERATORS.iter().enumerate().all(|(place, &it)| it as usize == place));
        assert!(Primitive::ALL.iter().enumerate().all(|(place, &it)| it as usize == place));
    }

    #[test]
    fn gathering_loses_no_run_and_keeps_to_the_limit() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let mut offset = 0;
            let runs = Vec::from_iter((0..random.usize(..40)).map(|_| {
                offset += [8, 8, 8, -3][random.usize(..4)];
                (offset, [2, 2, 2, 5][random.usize(..4)])
            }));
            let sets = Vec::from_iter(Runs::gather(runs.iter().copied(), 9));
            assert!(sets.iter().all(|set| set.count * set.len <= 9));
            let spread = |set: &Runs| {
                let Runs { offset, len, count, stride } = *set;
                (0..count as isize).map(move |run| (offset + run * stride, len))
            };
            assert_eq!(Vec::from_iter(sets.iter().flat_map(spread)), runs);
        }
        assert_eq!(Runs::gather((0..1000).map(|run| (run * 16, 8)), usize::MAX).count(), 1);
    }
}
