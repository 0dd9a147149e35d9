//! Generalized requests: operations that the program itself carries out.

use std::cell::Cell;
use std::rc::Rc;

use super::{Activity, Operation};
use crate::abi::*;
use crate::base::error::{Error, Result, require};
use crate::base::lock::call_user;
use crate::objects::call::Call;
use crate::objects::status::{Completion, Status};

type Query = dyn Fn(&Cell<MPI_Status>) -> c_int;

/// The program's three functions. Each returns an error code.
pub struct Callbacks {
    pub query: Box<Query>,
    pub free: Box<dyn Fn() -> c_int>,
    pub cancel: Box<dyn Fn(bool) -> c_int>,
}

pub(super) struct Generalized {
    callbacks: Callbacks,
    is_complete: Cell<bool>,
    /// `MPI_Request_free` came first. The handle lives on, for `MPI_Grequest_complete`.
    pub is_freed: Cell<bool>,
}

impl Operation for Generalized {
    fn is_complete(&self) -> bool {
        self.is_complete.get()
    }

    fn completion(&self) -> Completion {
        let status = Cell::default();
        Status::EMPTY.store(&status);
        let result = Error::check_code(call_user(|| (self.callbacks.query)(&status)));
        Completion { status: status.get().into(), result }
    }

    fn cancel(&self) -> Result {
        let is_complete = self.is_complete();
        Error::check_code(call_user(|| (self.callbacks.cancel)(is_complete)))
    }

    fn release(&self) -> Result {
        Error::check_code(call_user(&self.callbacks.free))
    }
}

impl Call<'_> {
    /// `MPI_Grequest_start`.
    pub fn start_generalized(&self, callbacks: Callbacks) -> Result<MPI_Request> {
        let operation =
            Generalized { callbacks, is_complete: false.into(), is_freed: false.into() };
        self.new_unowned_request(Activity::Other(Rc::new(operation)))
    }

    /// `MPI_Grequest_complete`.
    pub fn complete_generalized(&self, request: MPI_Request) -> Result {
        let operation = self.operation::<Generalized>(request, "one from MPI_Grequest_start")?;
        let was_complete = operation.is_complete.replace(true);
        require(!was_complete, MPI_ERR_REQUEST, format_args!("request is complete; say so once"))?;
        if operation.is_freed.get() { self.free_request(request) } else { Ok(()) }
    }
}
