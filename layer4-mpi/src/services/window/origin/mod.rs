//! The asking side of a window that is reached by messages.
//!
//! Small orders for one target gather in a batch, which leaves when it is full or the rank next
//! waits. Its reply says that they are complete, so a put and a flush cost one round trip.

mod locks;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

use glass_pml::{Buffer, Request};
use zerocopy::IntoBytes;

use super::action::Access;
use super::batch::Cursor;
use super::footprint::{Footprint, Run, Runs, cut};
use super::memory::Place;
use super::request::{Answers, pending, refusal};
use super::wire::*;
use crate::abi::*;
use crate::base::error::Result;
use crate::objects::request::Activity;

/// A longer put or get is not worth copying into a batch or a reply.
const LONGEST_SMALL: usize = 8 << 10;
/// With so many batches unanswered by a target, the origin waits. That bounds both ranks' memory.
const MAX_IN_FLIGHT: usize = 32;
const REPLY_TAGS: u64 = 1 << 14;

/// How far accesses must have got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// The program may use their buffers again.
    BuffersFree,
    /// They have taken effect at the target.
    Done,
}

pub struct Origin {
    messenger: Messenger,
    /// By target.
    queues: Box<[RefCell<TargetQueue>]>,
    /// The targets whose batches have been begun since the [`sender`] last ran.
    begun: RefCell<Vec<usize>>,
    sender: Cell<Option<Waker>>,
}

#[derive(Default)]
struct TargetQueue {
    batch: Batch,
    /// The batches that have been sent and not answered, oldest first.
    in_flight: VecDeque<SentBatch>,
    /// How many have left.
    sent: u64,
    /// The value of `sent` after the last that uses the program's buffers, and after the last large one.
    last_borrower: u64,
    last_large: u64,
    /// An error class from the target that the program has yet to hear.
    failure: Option<c_int>,
}

#[derive(Default)]
struct Batch {
    orders: Cursor,
    /// Where the reply's data go, and their sum.
    results: Vec<Buffer>,
    fetched: usize,
}

struct SentBatch {
    /// The batch's send, its large transfer, and its reply's receive.
    requests: [Option<Request>; 3],
    reply: Buffer,
    results: Vec<Buffer>,
}

impl Origin {
    pub fn new(messenger: Messenger) -> Rc<Origin> {
        let queues = (0..messenger.0.group.size()).map(|_| RefCell::default()).collect();
        let (begun, waker) = Default::default();
        let origin = Rc::new(Origin { messenger, queues, begun, sender: waker });
        origin.messenger.0.progress.spawn(sender(Rc::downgrade(&origin)));
        origin
    }

    /// Turns an access to the first `len` bytes of `place` into orders.
    pub fn access(&self, target: usize, place: Place, len: usize, access: Access) -> Result {
        let room = CAPACITY - size_of::<Header>() - size_of::<Order>();
        // Accumulates must stay in order, so even large ones go in batches.
        let most = if access.is_atomic() { room } else { usize::MAX };
        cut(place, len, access.primitive(), room, &mut |footprint, bytes| {
            footprint.split(bytes, most, &mut |piece, bytes| {
                access.with_slice(bytes, |access| self.order(target, piece, access))
            })
        })
    }

    fn order(&self, target: usize, footprint: Footprint, access: Access) -> Result {
        let Footprint { runs, list, .. } = footprint;
        let is_large = footprint.len() > LONGEST_SMALL && list.is_empty();
        match access {
            Access::Put { origin } if is_large => {
                let start = || self.messenger.send(target, PUT_DATA, origin);
                self.order_large(target, Verb::LargePut, runs, start);
            }
            Access::Get { result } if is_large => {
                let start = || self.messenger.receive(Some(target), GET_DATA, result);
                self.order_large(target, Verb::LargeGet, runs, start);
            }
            _ => {
                let order = Order::of(footprint, access);
                self.add(target, order, list, access.operands(), access.result());
            }
        }
        self.wait_for_room(target)
    }

    fn order_large(&self, target: usize, verb: Verb, runs: Runs, start: impl Fn() -> Request) {
        self.add_bare(target, verb, runs);
        let mut queue = self.queues[target].borrow_mut();
        // The order goes first, so that the target is ready for the data.
        self.send(target, &mut queue);
        queue.in_flight.back_mut().expect("one has just left").requests[1] = Some(start());
        (queue.last_borrower, queue.last_large) = (queue.sent, queue.sent);
    }

    /// Adds an order that has no data in the batch.
    fn add_bare(&self, target: usize, verb: Verb, runs: Runs) {
        self.add(target, Order::new(verb, runs), &[], [None, None], None);
    }

    fn add(
        &self,
        target: usize,
        order: Order,
        list: &[Run],
        operands: [Option<&Buffer>; 2],
        result: Option<&Buffer>,
    ) {
        let queue = &mut *self.queues[target].borrow_mut();
        let len = queue.batch.orders.used + Cursor::room_for(list, operands);
        let fetched = result.map_or(0, Buffer::len);
        if len.max(size_of::<Header>() + queue.batch.fetched + fetched) > CAPACITY {
            self.send(target, queue);
        }
        let batch = &mut queue.batch;
        if batch.orders.used == 0 {
            batch.orders = Cursor { bytes: Buffer::scratch(CAPACITY), used: size_of::<Header>() };
            self.wake_sender(target);
        }
        batch.orders.write(order, list, operands);
        batch.results.extend(result.cloned());
        batch.fetched += fetched;
    }

    fn wake_sender(&self, target: usize) {
        let mut begun = self.begun.borrow_mut();
        // A rank whose replies are always there in time may go long without a step.
        if begun.len() > 2 * self.queues.len() {
            begun.sort_unstable();
            begun.dedup();
        }
        begun.push(target);
        self.sender.take().into_iter().for_each(Waker::wake);
    }

    /// Sends the batch, if there is one.
    fn send(&self, target: usize, queue: &mut TargetQueue) {
        if queue.batch.orders.used == 0 {
            return;
        }
        let Batch { orders: Cursor { bytes, used: len }, results, fetched } =
            std::mem::take(&mut queue.batch);
        let tag = FIRST_REPLY + (queue.sent % REPLY_TAGS) as i32;
        bytes.unpack(0, Header::from(tag).as_bytes());
        let send = self.messenger.send(target, BATCH, &bytes.slice(0..len));
        let reply = Buffer::scratch(size_of::<Header>() + fetched);
        let requests = [Some(send), None, Some(self.messenger.receive(Some(target), tag, &reply))];
        queue.sent += 1;
        if fetched > 0 {
            queue.last_borrower = queue.sent;
        }
        queue.in_flight.push_back(SentBatch { requests, reply, results });
    }

    fn wait_for(&self, target: usize, batches: u64) -> Result {
        if !self.is_answered(target, batches) {
            self.messenger
                .0
                .progress
                .wait_until(|| self.is_answered(target, batches).then_some(()))?;
        }
        Ok(())
    }

    fn wait_for_room(&self, target: usize) -> Result {
        let queue = self.queues[target].borrow();
        let (in_flight, sent) = (queue.in_flight.len(), queue.sent);
        drop(queue);
        match in_flight < MAX_IN_FLIGHT {
            true => Ok(()),
            false => self.wait_for(target, sent + 1 - MAX_IN_FLIGHT as u64),
        }
    }

    /// Sends what has gathered for `target`. How many batches must be answered for it to get so far?
    fn dispatch(&self, target: usize, until: Until) -> u64 {
        let queue = &mut *self.queues[target].borrow_mut();
        self.send(target, queue);
        let for_room = (queue.sent + 1).saturating_sub(MAX_IN_FLIGHT as u64);
        if until == Until::Done { queue.sent } else { queue.last_borrower.max(for_room) }
    }

    /// Waits for the accesses to `targets` that have been started.
    // ANCHOR: finish
    pub fn finish(&self, targets: impl Iterator<Item = usize> + Clone, until: Until) -> Result {
        targets.clone().for_each(|target| _ = self.dispatch(target, until));
        let mut outcome = Ok(());
        for target in targets {
            self.wait_for(target, self.dispatch(target, until))?;
            outcome = outcome.and(self.take_failure(target));
        }
        outcome
    }
    // ANCHOR_END: finish

    /// Waits until all that was fetched from `target` is here. A failure is kept for the epoch's end.
    pub fn await_results(&self, target: usize) -> Result {
        self.wait_for(target, self.dispatch(target, Until::BuffersFree))
    }

    /// For a request: it is complete when the accesses so far have finished with their buffers.
    pub fn activity(self: &Rc<Self>, target: usize) -> Activity {
        pending(self, target, self.dispatch(target, Until::BuffersFree))
    }
}

impl Answers for Origin {
    fn is_answered(&self, target: usize, batches: u64) -> bool {
        let queue = &mut *self.queues[target].borrow_mut();
        while let Some(batch) = queue.in_flight.front_mut() {
            for request in &mut batch.requests {
                request.take_if(|request| self.messenger.test(*request).is_some());
            }
            if batch.requests.iter().any(Option::is_some) {
                break;
            }
            queue.failure = queue.failure.or(batch.deliver());
            queue.in_flight.pop_front();
        }
        queue.sent - queue.in_flight.len() as u64 >= batches
    }

    fn take_failure(&self, target: usize) -> Result {
        self.queues[target]
            .borrow_mut()
            .failure
            .take()
            .map_or(Ok(()), |class| Err(refusal(target, class)))
    }
}

impl Drop for Origin {
    fn drop(&mut self) {
        self.sender.take().into_iter().for_each(Waker::wake);
    }
}

/// A task that sends what has gathered whenever the rank waits or tests. The standard
/// promises nothing before a flush, but programs do wait for the effect of an access without one.
async fn sender(origin: Weak<Origin>) {
    poll_fn(|context| {
        let Some(origin) = origin.upgrade() else { return Poll::Ready(()) };
        origin
            .begun
            .borrow_mut()
            .drain(..)
            .for_each(|target| _ = origin.dispatch(target, Until::Done));
        origin.sender.set(Some(context.waker().clone()));
        Poll::Pending
    })
    .await
}

impl SentBatch {
    /// Hands out what the reply brought, and returns its error class if it has one.
    fn deliver(&self) -> Option<c_int> {
        let (mut class, mut start) = (Header::default(), size_of::<Header>());
        self.reply.pack(0, class.as_mut_bytes());
        for result in &self.results {
            result.copy_from(&self.reply.slice(start..start + result.len()));
            start += result.len();
        }
        Some(class as c_int).filter(|&class| class != MPI_SUCCESS)
    }
}
