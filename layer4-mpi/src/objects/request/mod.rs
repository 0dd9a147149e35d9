//! What an `MPI_Request` names: an operation that has started, or one that can be started again.
//!
//! Sends and receives are the PML's own requests, and allocate nothing here. Anything else is a
//! future, through [`Activity::spawn`], or implements [`Operation`].

mod array;
mod complete;
mod control;
mod exchange;
mod freed;
mod generalized;
mod snapshot;
mod task;

use std::any::Any;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use glass_pml::{Pml, Progress};

pub use self::complete::CompletionMode;
pub use self::freed::{FreedRequests, Scope};
pub use self::generalized::Callbacks;
use crate::abi::*;
use crate::base::error::{ErrorOwner, Result};
use crate::objects::rank::Rank;
use crate::objects::status::{Completion, Status};

/// An entry in the table of requests.
pub struct Request {
    /// `None` while a persistent request is inactive.
    activity: Option<Activity>,
    persistent: Option<Rc<dyn Persistent>>,
    /// Whose error handler hears if it fails.
    owner: Option<Rc<dyn ErrorOwner>>,
}

/// One run of an operation.
#[derive(Clone)]
pub enum Activity {
    /// It finished as it started, and has nothing to report.
    Done,
    ReceiveFromNobody,
    Send(glass_pml::Request),
    Receive(glass_pml::Request),
    Other(Rc<dyn Operation>),
}

/// An operation that is not one send or one receive. Only `is_complete` runs inside a wait; the
/// other methods may call the user's code.
pub trait Operation: Any {
    fn is_complete(&self) -> bool;

    /// How it ended, once it is complete. It may be asked more than once.
    fn completion(&self) -> Completion;

    /// `MPI_Cancel`.
    fn cancel(&self) -> Result;

    /// It is complete, and the program has finished with it.
    fn release(&self) -> Result {
        Ok(())
    }
}

/// What `MPI_Start` runs. Any closure that returns a new [`Activity`] is one.
pub trait Persistent: Any {
    fn start(&self) -> Result<Activity>;
}

impl<F: Fn() -> Result<Activity> + 'static> Persistent for F {
    fn start(&self) -> Result<Activity> {
        self()
    }
}

impl Activity {
    #[inline]
    fn is_complete(&self, pml: &dyn Pml) -> bool {
        match self {
            Activity::Done | Activity::ReceiveFromNobody => true,
            Activity::Send(request) | Activity::Receive(request) => pml.peek(*request).is_some(),
            Activity::Other(operation) => operation.is_complete(),
        }
    }

    /// How it ended, once it is complete.
    fn completion(&self, pml: &dyn Pml) -> Completion {
        match self {
            Activity::Done => Status::EMPTY.into(),
            Activity::ReceiveFromNobody => Status::FROM_NOBODY.into(),
            Activity::Send(request) => Completion::of_send(pml.peek(*request).unwrap_or_default()),
            Activity::Receive(request) => {
                Completion::of_receive(pml.peek(*request).unwrap_or_default())
            }
            Activity::Other(operation) => operation.completion(),
        }
    }

    fn cancel(&self, pml: &dyn Pml) -> Result {
        match self {
            Activity::Done | Activity::ReceiveFromNobody => {}
            Activity::Send(request) | Activity::Receive(request) => pml.cancel(*request),
            Activity::Other(operation) => operation.cancel()?,
        }
        Ok(())
    }

    /// Tells the PML that nobody will ask about this send or receive again.
    pub fn detach(&self, pml: &dyn Pml) {
        if let Activity::Send(request) | Activity::Receive(request) = *self
            && request != glass_pml::Request::DONE
        {
            pml.detach(request);
        }
    }

    /// Waits for the end of the operation, and releases what the layers below keep for it.
    #[inline]
    pub fn wait(self, progress: &Progress) -> Result<Completion> {
        Ok(match self {
            Activity::Done => Status::EMPTY.into(),
            Activity::ReceiveFromNobody => Status::FROM_NOBODY.into(),
            Activity::Send(request) => Completion::of_send(progress.wait(request)?),
            Activity::Receive(request) => Completion::of_receive(progress.wait(request)?),
            Activity::Other(operation) => {
                progress.wait_until(|| operation.is_complete().then_some(()))?;
                let Completion { status, result } = operation.completion();
                Completion { status, result: result.and(operation.release()) }
            }
        })
    }
}

impl Rank {
    /// The handle for a nonblocking call. If the operation fails, `owner`'s handler hears of it.
    #[inline]
    pub fn new_request(
        &self,
        owner: Rc<dyn ErrorOwner>,
        activity: Activity,
    ) -> Result<MPI_Request> {
        // It is under way, so it outlives even a full table. With no drop, it also stays in registers.
        let started = ManuallyDrop::new((activity, owner));
        self.requests.insert_with(|| {
            let (activity, owner) = ManuallyDrop::into_inner(started);
            Request { activity: Some(activity), persistent: None, owner: Some(owner) }
        })
    }

    /// [`Rank::new_request`] for an operation on no object. Its errors go to `MPI_COMM_SELF`.
    pub fn new_unowned_request(&self, activity: Activity) -> Result<MPI_Request> {
        self.requests.insert(Request { activity: Some(activity), persistent: None, owner: None })
    }

    /// The handle for an `_init` call. Each `MPI_Start` runs `persistent`.
    pub fn new_persistent_request(
        &self,
        owner: Rc<dyn ErrorOwner>,
        persistent: Rc<dyn Persistent>,
    ) -> Result<MPI_Request> {
        self.requests.insert(Request {
            activity: None,
            persistent: Some(persistent),
            owner: Some(owner),
        })
    }
}
