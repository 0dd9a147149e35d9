//! What a small blocking call costs in this layer, counted over a PML that does nothing.
#![allow(unsafe_code)]

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::task::{Poll, Waker};

use glass_btl::{Peer, Result, Sleep};
use glass_coll::{Call, Collectives, Communicator, Members, Operands, Operator, Reduction};
use glass_pml::testing::Job;
use glass_pml::{Buffer, Envelope, Message, Mode, Pattern, Pml, Primitive, Request, Status};
use pretty_assertions::assert_eq;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static SENDS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises about `layout` carry over.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: `memory` came from `System`, above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Every transfer is over as it starts, so there is never a request to ask about.
struct Nowhere;

#[rustfmt::skip]
impl Pml for Nowhere {
    fn isend(&self, _: Peer, _: Envelope, _: &Buffer, _: Mode) -> Request {
        SENDS.set(SENDS.get() + 1);
        Request::DONE
    }
    fn irecv(&self, _: Pattern, _: &Buffer) -> Request { Request::DONE }
    fn imrecv(&self, _: Message, _: &Buffer) -> Request { Request::DONE }
    fn test(&self, _: Request) -> Option<Status> { None }
    fn peek(&self, _: Request) -> Option<Status> { None }
    fn poll(&self, _: Request, _: &Waker) -> Poll<Status> { Poll::Pending }
    fn probe(&self, _: Pattern) -> Option<Status> { None }
    fn mprobe(&self, _: Pattern) -> Option<(Message, Status)> { None }
    fn detach(&self, _: Request) {}
    fn cancel(&self, _: Request) {}
    fn progress(&self) -> Result<bool> { Ok(false) }
    fn arm(&self, _: &mut Sleep) -> Result<()> { Ok(()) }
    fn name(&self) -> &'static str { "nowhere" }
}

/// Rank 0's allocations and sends, once the communicator has selected its modules.
fn cost(ranks: usize, call: &Call) -> (usize, usize) {
    let job = Job::with_pml(1, &support::params(&[]), |_| Ok(Box::new(Nowhere)));
    let world = Communicator::world(&support::framework(&[]), &job.ranks()[0]);
    let side = Collectives::new(Communicator { members: Members::World(ranks), ..world });
    side.run(call).unwrap();
    ALLOCATIONS.set(0);
    SENDS.set(0);
    side.run(call).unwrap();
    (ALLOCATIONS.get(), SENDS.get())
}

#[test]
fn a_small_call_allocates_only_its_future() {
    let bytes = |len| Buffer::from_bytes(&vec![0; len]);
    let op = Reduction::predefined(Operator::Sum, Primitive::U8).unwrap();
    assert_eq!(cost(2, &Call::Barrier), (1, 1));
    assert_eq!(cost(5, &Call::Barrier), (1, 3));
    assert_eq!(
        cost(2, &Call::Allreduce(Operands { send: Some(bytes(8)), recv: bytes(8), op })),
        (1, 1)
    );
    assert_eq!(cost(4, &Call::Allgather { send: Some(bytes(8)), recv: bytes(32) }), (1, 2));
    assert_eq!(cost(4, &Call::Alltoall { send: Some(bytes(32)), recv: bytes(32) }), (1, 3));
}

#[test]
fn a_logarithmic_call_stays_so_on_a_billion_ranks() {
    assert_eq!(cost(1 << 30, &Call::Barrier), (1, 30));
    assert_eq!(cost(1 << 30, &support::bcast(8)), (1, 30));
}
