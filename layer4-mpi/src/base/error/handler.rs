//! Error handlers, for communicators, windows, files and sessions alike.

use std::cell::RefCell;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Result, require};
use crate::abi::*;
use crate::base::table::{Table, is_predefined};
use crate::objects::call::call_user;

/// What happens when a call fails.
#[derive(Clone, Default)]
pub enum ErrorHandler {
    #[default]
    Fatal,
    /// The standard lets this end only the object's own processes. It ends the whole job.
    Abort,
    Return,
    /// Any thread may free its handle, while another gives it to an object.
    User(Arc<UserHandler>),
}

/// A function of the program's, which is given an object's handle and the error code.
pub struct UserHandler {
    function: Box<dyn Fn(usize, c_int) + Send + Sync>,
    /// The kind of object that it was made for.
    kind: &'static Kind,
    /// Its latest handle, which the program may have freed.
    handle: Mutex<MPI_Errhandler>,
}

impl UserHandler {
    pub(super) fn run(&self, object: usize, code: c_int) {
        call_user(|| (self.function)(object, code));
    }
}

/// An object that has an error handler.
pub trait ErrorOwner {
    fn error_handler(&self) -> &HandlerSlot;

    /// The handle that a user's handler is given.
    fn handle_bits(&self) -> usize;
}

/// Where an object keeps its error handler. A clone is how a new object inherits it.
#[derive(Clone, Default)]
pub struct HandlerSlot(RefCell<Option<ErrorHandler>>);

impl HandlerSlot {
    pub fn get(&self) -> ErrorHandler {
        self.0.borrow().clone().unwrap_or_default()
    }

    pub fn set(&self, handler: ErrorHandler) {
        self.0.replace(Some(handler));
    }

    pub fn was_ever_set(&self) -> bool {
        self.0.borrow().is_some()
    }
}

/// Hears of errors in place of an object that does not exist, or not yet.
pub struct NullOwner {
    handler: HandlerSlot,
    null: usize,
}

impl NullOwner {
    /// A user's handler is given the null handle of the kind `H`.
    pub fn new<H: Handle>(handler: ErrorHandler) -> NullOwner {
        NullOwner { handler: HandlerSlot(Some(handler).into()), null: H::KIND.null }
    }
}

impl ErrorOwner for NullOwner {
    fn error_handler(&self) -> &HandlerSlot {
        &self.handler
    }

    fn handle_bits(&self) -> usize {
        self.null
    }
}

/// The handlers that the program has handles to.
pub struct ErrorHandlers(Mutex<Table<MPI_Errhandler, ErrorHandler>>);

impl Default for ErrorHandlers {
    fn default() -> ErrorHandlers {
        let table = Table::default();
        table.predefine(MPI_ERRORS_ARE_FATAL, ErrorHandler::Fatal);
        table.predefine(MPI_ERRORS_ABORT, ErrorHandler::Abort);
        table.predefine(MPI_ERRORS_RETURN, ErrorHandler::Return);
        ErrorHandlers(Mutex::new(table))
    }
}

impl ErrorHandlers {
    /// `MPI_Comm_create_errhandler` and its like, for objects whose handles are `H`.
    pub fn create<H: Handle>(
        &self,
        function: impl Fn(H, c_int) + Send + Sync + 'static,
    ) -> Result<MPI_Errhandler> {
        let function = Box::new(move |object, code| function(H::from_bits(object), code));
        let handler = UserHandler { function, kind: H::KIND, handle: MPI_ERRHANDLER_NULL.into() };
        self.handle_for(ErrorHandler::User(Arc::new(handler)))
    }

    /// The handler behind a handle, if it suits objects whose handles are `H`.
    pub fn get<H: Handle>(&self, handle: MPI_Errhandler) -> Result<ErrorHandler> {
        let handler = self.0.lock().get("errhandler", handle)?;
        if let ErrorHandler::User(user) = &handler {
            let (made_for, wanted) = (user.kind.noun, H::KIND.noun);
            let why = format_args!("errhandler was made for a {made_for}; make one for a {wanted}");
            require(made_for == wanted, MPI_ERR_ARG, why)?;
        }
        Ok(handler)
    }

    /// A handle that the program must free. It equals any that the program still has.
    pub fn handle_for(&self, handler: ErrorHandler) -> Result<MPI_Errhandler> {
        Ok(match &handler {
            ErrorHandler::Fatal => MPI_ERRORS_ARE_FATAL,
            ErrorHandler::Abort => MPI_ERRORS_ABORT,
            ErrorHandler::Return => MPI_ERRORS_RETURN,
            ErrorHandler::User(user) => {
                let (table, mut handle) = (self.0.lock(), user.handle.lock());
                if !table.retain(*handle) {
                    *handle = table.insert(handler.clone())?;
                }
                *handle
            }
        })
    }

    /// Freeing a predefined handler is legal, because a `get_errhandler` call may have returned it.
    pub fn free(&self, handle: MPI_Errhandler) -> Result {
        let table = self.0.lock();
        table.get("errhandler", handle)?;
        if !is_predefined(handle) {
            table.remove("errhandler", handle)?;
        }
        Ok(())
    }

    /// `MPI_Errhandler_fromint`.
    pub fn handle_from_int(&self, number: c_int) -> MPI_Errhandler {
        self.0.lock().handle_from_int(number)
    }
}
