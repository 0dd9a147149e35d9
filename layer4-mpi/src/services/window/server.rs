//! The answering side of a window that is reached by messages.
//!
//! It is a task, so it runs in whichever MPI call this rank waits or tests. It obeys a whole batch
//! without pausing, and that is all that makes accumulates atomic.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use glass_pml::{Buffer, Primitive, Request};
use zerocopy::IntoBytes;

use super::batch::Cursor;
use super::footprint::Footprint;
use super::owner::Owner;
use super::shadow::Landing;
use super::wire::*;
use crate::abi::*;
use crate::objects::request::Activity;

const MAX_INBOXES: usize = 8;

pub struct Server {
    messenger: Messenger,
    owner: Owner,
    /// The receives that wait for batches, in the order in which they will match.
    inboxes: RefCell<VecDeque<(Request, Buffer)>>,
    lock: RefCell<Lock>,
}

/// The lock on this rank's part. It is granted in the order of asking.
#[derive(Default)]
struct Lock {
    holders: usize,
    is_exclusive: bool,
    /// Whether each wants it alone, and the reply that will grant it.
    waiting: VecDeque<(bool, Reply)>,
}

impl Lock {
    fn is_open_to_all(&self) -> bool {
        self.waiting.is_empty() && (self.holders == 0 || !self.is_exclusive)
    }
}

struct Reply {
    to: usize,
    tag: i32,
    class: c_int,
    data: Cursor,
    /// Large transfers that must end first.
    transfers: Vec<Request>,
    /// Under `--check`, the memory that they write.
    landings: Vec<Landing>,
    /// It grants the lock: alone, if true.
    lock: Option<bool>,
}

impl Server {
    pub fn start(messenger: Messenger, owner: Owner) -> Rc<Server> {
        let (inboxes, lock) = Default::default();
        let server = Rc::new(Server { messenger, owner, inboxes, lock });
        server.messenger.0.progress.spawn(server.clone().listen());
        server
    }

    /// Every batch has had its reply, and no more will come.
    pub fn stop(&self) {
        let pml = self.messenger.0.progress.pml();
        self.inboxes.borrow().iter().for_each(|&(request, _)| pml.cancel(request));
    }

    // ANCHOR: listen
    async fn listen(self: Rc<Self>) {
        self.open(Buffer::scratch(CAPACITY));
        while let Some((request, inbox)) = self.oldest_inbox() {
            let status = self.messenger.0.progress.pml().completion(request).await;
            self.inboxes.borrow_mut().pop_front();
            if !status.cancelled {
                self.serve(status.source, inbox.slice(0..status.bytes_received));
                self.open(inbox);
                self.add_inbox_if_busy(status.bytes_received);
            }
        }
    }
    // ANCHOR_END: listen

    fn open(&self, inbox: Buffer) {
        self.inboxes.borrow_mut().push_back((self.messenger.receive(None, BATCH, &inbox), inbox));
    }

    fn oldest_inbox(&self) -> Option<(Request, Buffer)> {
        self.inboxes.borrow().front().cloned()
    }

    /// A well-filled batch is probably one of a stream. With more inboxes, the next ones can
    /// arrive while this one is served.
    fn add_inbox_if_busy(&self, batch_len: usize) {
        if batch_len > CAPACITY / 2 && self.inboxes.borrow().len() < MAX_INBOXES {
            self.open(Buffer::scratch(CAPACITY));
        }
    }

    /// Without a sender and a tag there is nobody to tell, so such a batch is dropped.
    fn serve(self: &Rc<Self>, origin: u32, bytes: Buffer) -> Option<()> {
        self.messenger.0.group.peer(origin)?;
        let mut batch = Cursor { bytes, used: 0 };
        let tag = i32::try_from(batch.read::<Header>()?).ok().filter(|&tag| tag >= FIRST_REPLY)?;
        let data = Cursor { bytes: Buffer::scratch(CAPACITY), used: size_of::<Header>() };
        let (to, class, transfers) = (origin as usize, MPI_SUCCESS, Vec::new());
        let mut reply = Reply { to, tag, class, data, transfers, landings: Vec::new(), lock: None };
        while batch.has_more() && reply.class != MPI_ERR_INTERN {
            if self.obey(&mut batch, &mut reply).is_none() {
                reply.class = MPI_ERR_INTERN;
            }
        }
        match reply.lock {
            Some(is_exclusive) => {
                // It may wait long, and needs only its header.
                let used = size_of::<Header>();
                reply.data = Cursor { bytes: Buffer::scratch(used), used };
                self.lock.borrow_mut().waiting.push_back((is_exclusive, reply));
            }
            None if reply.transfers.is_empty() => self.answer(reply),
            None => self.messenger.0.progress.spawn(self.clone().answer_later(reply)),
        }
        self.grant_lock();
        Some(())
    }

    /// Obeys the batch's next order. `None` is for one that makes no sense.
    fn obey(&self, batch: &mut Cursor, reply: &mut Reply) -> Option<()> {
        let order @ Order { verb, runs, .. } = batch.read()?;
        match verb {
            Verb::LockShared | Verb::LockExclusive => {
                reply.lock = Some(verb == Verb::LockExclusive)
            }
            Verb::TryLockShared if self.lock.borrow().is_open_to_all() => reply.lock = Some(false),
            Verb::TryLockShared => reply.class = BUSY,
            Verb::Unlock => {
                let holders = &mut self.lock.borrow_mut().holders;
                *holders = holders.checked_sub(1)?;
            }
            Verb::LargePut | Verb::LargeGet => {
                runs.len.checked_mul(runs.count)?;
                // A refused transfer still needs its other half, which then moves nothing.
                let memory = self.owner.memory(Footprint::of(runs, Primitive::Byte));
                let memory = memory.unwrap_or_else(|| {
                    reply.class = MPI_ERR_RMA_RANGE;
                    Buffer::empty()
                });
                if let (Some(shadow), Verb::LargePut) = (&self.owner.shadow, verb) {
                    reply.landings.push(shadow.begin_landing(&memory));
                }
                reply.transfers.push(match verb {
                    Verb::LargePut => self.messenger.receive(Some(reply.to), PUT_DATA, &memory),
                    _ => self.messenger.send(reply.to, GET_DATA, &memory),
                });
            }
            _ => {
                let results = Some(&mut reply.data);
                if !batch.read_access(order, results, |at, access| self.owner.obey(at, access))? {
                    reply.class = MPI_ERR_RMA_RANGE;
                }
            }
        }
        Some(())
    }

    fn grant_lock(&self) {
        let lock = &mut *self.lock.borrow_mut();
        while let Some(&(is_exclusive, _)) = lock.waiting.front()
            && (lock.holders == 0 || !(is_exclusive || lock.is_exclusive))
            && let Some((_, reply)) = lock.waiting.pop_front()
        {
            (lock.holders, lock.is_exclusive) = (lock.holders + 1, is_exclusive);
            self.answer(reply);
        }
    }

    /// Other batches are served meanwhile: this origin may have gone off to compute.
    async fn answer_later(self: Rc<Self>, mut reply: Reply) {
        for &transfer in &reply.transfers {
            self.messenger.0.progress.pml().completion(transfer).await;
        }
        reply.landings.clear();
        self.answer(reply);
    }

    fn answer(&self, Reply { to, tag, class, data, .. }: Reply) {
        data.bytes.unpack(0, Header::from(class).as_bytes());
        let send = self.messenger.send(to, tag, &data.bytes.slice(0..data.used));
        Activity::Send(send).detach(self.messenger.0.progress.pml());
    }
}
