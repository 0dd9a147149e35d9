//! Error handlers, for communicators, windows, files and sessions alike.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Result, require};
use crate::abi::*;
use crate::base::lock::call_user;
use crate::base::mutex::Mutex;
use crate::base::table::Table;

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
    /// Its latest handle, which the program may have freed. It changes only under the table's lock.
    handle: AtomicUsize,
}

impl UserHandler {
    pub(super) fn run(&self, object: usize, code: c_int) {
        call_user(|| (self.function)(object, code));
    }
}

/// An object that has an error handler.
pub trait ErrorOwner: std::any::Any {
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

/// An error handler with no object: the object does not exist yet, or this thread may not use it.
pub struct StandaloneHandler {
    handler: HandlerSlot,
    handle: usize,
}

impl StandaloneHandler {
    /// A user's handler is given the null handle of the kind `H`.
    pub fn new<H: Handle>(handler: ErrorHandler) -> StandaloneHandler {
        StandaloneHandler::in_place_of(H::from_bits(H::KIND.null), handler)
    }

    /// A user's handler is given `handle`.
    pub fn in_place_of(handle: impl Handle, handler: ErrorHandler) -> StandaloneHandler {
        StandaloneHandler { handler: HandlerSlot(Some(handler).into()), handle: handle.bits() }
    }
}

impl ErrorOwner for StandaloneHandler {
    fn error_handler(&self) -> &HandlerSlot {
        &self.handler
    }

    fn handle_bits(&self) -> usize {
        self.handle
    }
}

/// The program's own handlers. Any thread may make or free one, at any time.
pub struct ErrorHandlers(Mutex<Table<MPI_Errhandler, ErrorHandler>>);

pub static ERROR_HANDLERS: ErrorHandlers = ErrorHandlers(Mutex::new(Table::new()));

impl ErrorHandlers {
    /// `MPI_Comm_create_errhandler` and its like, for objects whose handles are `H`.
    pub fn create<H: Handle>(
        &self,
        function: impl Fn(H, c_int) + Send + Sync + 'static,
    ) -> Result<MPI_Errhandler> {
        let function = Box::new(move |object, code| function(H::from_bits(object), code));
        let handler = UserHandler { function, kind: H::KIND, handle: MPI_ERRHANDLER_NULL.0.into() };
        self.handle_for(ErrorHandler::User(Arc::new(handler)))
    }

    /// The handler behind a handle, if it suits objects whose handles are `H`.
    pub fn get<H: Handle>(&self, handle: MPI_Errhandler) -> Result<ErrorHandler> {
        let handler = match handle {
            MPI_ERRORS_ARE_FATAL => ErrorHandler::Fatal,
            MPI_ERRORS_ABORT => ErrorHandler::Abort,
            MPI_ERRORS_RETURN => ErrorHandler::Return,
            _ => self.0.lock().get("errhandler", handle)?,
        };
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
                let table = self.0.lock();
                if !table.retain(MPI_Errhandler(user.handle.load(Relaxed))) {
                    user.handle.store(table.insert(handler.clone())?.0, Relaxed);
                }
                MPI_Errhandler(user.handle.load(Relaxed))
            }
        })
    }

    /// Freeing a predefined handler is legal, because a `get_errhandler` call may have returned it.
    pub fn free(&self, handle: MPI_Errhandler) -> Result {
        match handle {
            MPI_ERRORS_ARE_FATAL | MPI_ERRORS_ABORT | MPI_ERRORS_RETURN => Ok(()),
            _ => self.0.lock().remove("errhandler", handle).map(drop),
        }
    }

    /// `MPI_Errhandler_fromint`.
    pub fn handle_from_int(&self, number: c_int) -> MPI_Errhandler {
        self.0.lock().handle_from_int(number)
    }
}
