//! Tagged sends and receives. Each starts with a call, and ends with an entry in the completion queue.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr;
use std::time::Duration;

use glass_os::Instant;

use super::abi::*;
use super::{Address, Endpoint, Memory};

/// The most runs of memory that we put in one message.
const MOST_RUNS: usize = 3;
/// So many completions are read at once.
const BATCH: usize = 64;
/// It counts polls and not time, which passes for a rank that a debugger has stopped too.
const MOST_POLLS_PER_PEEK: u32 = 10_000_000;

/// The tags that a receive accepts: those that equal `tag`, but for the bits set in `ignore`.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    pub tag: u64,
    pub ignore: u64,
}

/// Names an operation until [`Endpoint::next_completion`] has returned it.
#[derive(Clone, Copy, Debug)]
pub struct Key(usize);

/// Why an operation failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Cancelled,
    Other(String),
}

/// The end of an operation.
pub struct Completion<P> {
    /// There is none if an injected message has failed.
    pub purpose: Option<P>,
    /// For a receive, the length of the message.
    pub outcome: Result<usize, Fault>,
}

/// What the provider may use until an operation is over. Its address comes back in the completion.
#[repr(C)]
#[derive(Default)]
struct Context {
    /// With the mode bit `FI_CONTEXT2`, the provider keeps its own notes here.
    reserved: fi_context2,
    /// With `FI_ASYNC_IOV`, it reads these two after the call has returned.
    iov: [iovec; MOST_RUNS],
    desc: [Pointer; MOST_RUNS],
    key: usize,
}

pub(super) struct Operation<P> {
    /// From a `Box`, which may not be kept while the provider writes to its contents.
    context: *mut Context,
    _memory: [Memory; MOST_RUNS],
    purpose: Option<P>,
    is_over: bool,
}

impl<P> Drop for Operation<P> {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the operation is over or its endpoint closed.
        drop(unsafe { Box::from_raw(self.context) });
    }
}

impl<P> Endpoint<P> {
    /// Sends a copy of at most `inject_size` bytes. False if the provider's queue is full.
    pub fn inject(&mut self, to: Address, tag: u64, bytes: &[u8]) -> Result<bool, String> {
        let ep = self.ep.0;
        // SAFETY: the endpoint is open, and the provider is done with the bytes when it returns.
        let answer = unsafe { (self.tagged().inject)(ep, bytes.as_ptr(), bytes.len(), to.0, tag) };
        self.was_accepted(answer)
    }

    /// Starts sending `runs` as one message. `None` if the provider's queue is full.
    pub fn send<const N: usize>(
        &mut self,
        to: Address,
        tag: u64,
        runs: [Memory; N],
        purpose: P,
    ) -> Result<Option<Key>, String> {
        let message = fi_msg_tagged { addr: to.0, tag, ..Default::default() };
        self.start(self.tagged().sendmsg, message, runs, purpose)
    }

    /// Posts a receive, from any peer, that fills `runs` in turn. `None` if the queue is full.
    pub fn receive<const N: usize>(
        &mut self,
        Filter { tag, ignore }: Filter,
        runs: [Memory; N],
        purpose: P,
    ) -> Result<Option<Key>, String> {
        let message = fi_msg_tagged { addr: FI_ADDR_UNSPEC, tag, ignore, ..Default::default() };
        self.start(self.tagged().recvmsg, message, runs, purpose)
    }

    fn tagged(&self) -> &fi_ops_tagged {
        // SAFETY: the endpoint is open, and was asked for tagged messages.
        unsafe { &*(*self.ep.0).tagged }
    }

    /// `fi_tsendv` and `fi_trecvv` would be shorter, but the provider `opx` has neither.
    fn start<const N: usize>(
        &mut self,
        call: Start,
        mut message: fi_msg_tagged,
        runs: [Memory; N],
        purpose: P,
    ) -> Result<Option<Key>, String> {
        let (key, mut count) = (self.operations.vacant_key(), 0);
        let mut context = Box::new(Context { key, ..Context::default() });
        let mut memory: [Memory; MOST_RUNS] = Default::default();
        for run in runs.into_iter().filter(|run| !run.buffer.is_empty()) {
            (context.iov[count], context.desc[count]) = (run.iovec(), run.descriptor());
            memory[count] = run;
            count += 1;
        }
        let context = Box::into_raw(context);
        let operation =
            Operation { context, _memory: memory, purpose: Some(purpose), is_over: false };
        // SAFETY: the endpoint is open, and the operation keeps the context and the memory until
        // its completion.
        let answer = unsafe {
            message.msg_iov = (&raw const (*context).iov).cast();
            message.desc = (&raw mut (*context).desc).cast();
            (message.iov_count, message.context) = (count, context.cast());
            call(self.ep.0, &message, FI_COMPLETION)
        };
        Ok(self.was_accepted(answer)?.then(|| Key(self.operations.insert(operation))))
    }

    fn was_accepted(&self, answer: isize) -> Result<bool, String> {
        match -answer as c_int {
            ..=0 => Ok(true),
            FI_EAGAIN => Ok(false),
            error => Err(self.offer().library.describe(error)),
        }
    }

    /// Asks for a receive back. It completes either way: as cancelled, or with a message.
    pub fn cancel(&mut self, key: Key) {
        if let Operation { context, is_over: false, .. } = self.operations[key.0] {
            // SAFETY: the endpoint is open, and the context is that of an operation on it.
            unsafe { ((*(*self.ep.0).ops).cancel)(self.ep.fid(), context.cast()) };
        }
    }

    /// Asks for every operation back, and waits for them, though not for a peer that has gone.
    pub(super) fn cancel_all(&mut self) {
        for key in Vec::from_iter(self.operations.iter().map(|(key, _)| Key(key))) {
            self.cancel(key);
        }
        let since = Instant::now();
        while self.operations.iter().any(|(_, operation)| !operation.is_over)
            && since.elapsed() < Duration::from_secs(1)
            && self.poll().is_ok()
        {}
    }

    /// Does the provider hold a message that no receive has taken, and that `filter` accepts?
    pub fn peek(&mut self, Filter { tag, ignore }: Filter) -> Result<bool, String> {
        let (ep, context) = (self.ep.0, (&raw mut *self.peek_context).cast());
        let request =
            fi_msg_tagged { addr: FI_ADDR_UNSPEC, tag, ignore, context, ..Default::default() };
        // SAFETY: the endpoint is open, and a peek needs no memory but its context.
        let answer = unsafe { (self.tagged().recvmsg)(ep, &request, FI_PEEK | FI_COMPLETION) };
        if answer == -FI_ENOMSG as isize || !self.was_accepted(answer)? {
            return Ok(false);
        }
        // The answer comes as a completion, but needs no peer, so it comes soon.
        for _ in 0..MOST_POLLS_PER_PEEK {
            self.poll()?;
            if let Some(found) = self.peeked.take() {
                return Ok(found);
            }
        }
        Err("it does not answer FI_PEEK; use another provider, or a newer libfabric".into())
    }

    /// Lets the provider work, and keeps its completions for [`Endpoint::next_completion`].
    pub fn poll(&mut self) -> Result<(), String> {
        let (cq, mut entries) = (self.cq.0, [MaybeUninit::<fi_cq_tagged_entry>::uninit(); BATCH]);
        // SAFETY: the queue is open, has this format, and is given room for so many entries.
        let answer = unsafe { ((*(*cq).ops).read)(cq, entries.as_mut_ptr().cast(), BATCH) };
        match -answer as c_int {
            ..=0 => {
                for entry in &entries[..answer as usize] {
                    // SAFETY: the provider has filled so many.
                    let entry = unsafe { entry.assume_init_ref() };
                    self.finish(entry.op_context, Ok(entry.len));
                }
            }
            FI_EAGAIN | FI_EINTR => {}
            FI_EAVAIL => {
                let mut entry = fi_cq_err_entry::default();
                // SAFETY: the queue is open, and is given room for one error.
                if unsafe { ((*(*cq).ops).readerr)(cq, &mut entry, 0) } > 0 {
                    self.finish(entry.op_context, Err(entry.err.abs()));
                }
            }
            error => return Err(self.offer().library.describe(error)),
        }
        Ok(())
    }

    fn finish(&mut self, context: Pointer, outcome: Result<usize, c_int>) {
        if ptr::addr_eq(context, &raw const *self.peek_context) {
            return self.peeked = Some(outcome.is_ok());
        }
        // Some providers report an injected message though it has succeeded.
        if context.is_null() && outcome.is_ok() {
            return;
        }
        let outcome = outcome.map_err(|error| match error {
            FI_ECANCELED => Fault::Cancelled,
            _ => Fault::Other(self.offer().library.describe(error)),
        });
        let key = match outcome {
            // SAFETY: a success names the context of an operation that we still hold.
            Ok(_) => Some(unsafe { (*context.cast::<Context>()).key }),
            // A failure may name one of the provider's own.
            Err(_) => self.key_of(context),
        };
        key.inspect(|&key| self.operations[key].is_over = true);
        self.finished.push_back((key.map(Key), outcome));
    }

    #[cold]
    fn key_of(&self, context: Pointer) -> Option<usize> {
        let mut open = self.operations.iter().filter(|(_, it)| !it.is_over);
        open.find(|(_, it)| ptr::addr_eq(it.context, context)).map(|(key, _)| key)
    }

    pub fn next_completion(&mut self) -> Option<Completion<P>> {
        let (key, outcome) = self.finished.pop_front()?;
        let purpose = key.and_then(|key| self.operations.remove(key.0).purpose.take());
        Some(Completion { purpose, outcome })
    }
}
