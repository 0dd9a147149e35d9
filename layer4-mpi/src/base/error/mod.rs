//! Errors: a class for the program, and a sentence for the programmer.
//!
//! Code in this crate returns an [`Error`]. In an entry point, `?` turns it into the [`Code`] that
//! C receives and leaves it here, where the ending [`Call`](crate::objects::call::Call) finds it, adds the
//! call's name and the rank, and runs the error handler.

mod classes;
pub mod codes;
mod fatal;
mod handler;

use std::cell::Cell;
use std::fmt;
use std::hint::black_box;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use self::fatal::{abort, end_the_job_on_panic, name_this_rank, this_rank};
pub use self::handler::{ErrorHandler, ErrorHandlers, ErrorOwner, HandlerSlot, NullOwner};
use crate::abi::*;
use crate::objects::process::Process;

/// The result type of this layer.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What an entry point returns. To C it is an `int`, and `Ok(())` is `MPI_SUCCESS`: Rust guarantees
/// that layout for a `Result` of nothing and a non-zero integer.
pub type Outcome<T = ()> = Result<T, Code>;

/// An error code on its way to C. It is made only by `?`.
#[repr(transparent)]
pub struct Code(NonZero<c_int>);

/// Why a call failed.
#[derive(Clone, Debug)]
pub struct Error(Box<Cause>);

#[derive(Clone, Debug)]
enum Cause {
    Explained {
        class: c_int,
        sentence: String,
    },
    /// A code that the user's own code returned, or raised.
    Code(c_int),
    /// A failure of the set-up or of a transport, which no handler can mend.
    Fatal(glass_btl::Error),
}

impl Error {
    /// `sentence` names the argument, its value and the fix: "tag is -5; use a tag from 0 up".
    #[cold]
    pub fn new(class: c_int, sentence: impl Into<String>) -> Error {
        Error(Box::new(Cause::Explained { class, sentence: sentence.into() }))
    }

    /// Passes on what a user's callback returned.
    pub fn check_code(code: c_int) -> Result {
        if code == MPI_SUCCESS { Ok(()) } else { Err(Error::from_code(code)) }
    }

    pub fn from_code(code: c_int) -> Error {
        Error(Box::new(Cause::Code(code)))
    }

    pub fn class(&self) -> c_int {
        match &*self.0 {
            Cause::Explained { class, .. } => *class,
            Cause::Code(code) => codes::class_of(*code).unwrap_or(MPI_ERR_UNKNOWN),
            Cause::Fatal(_) => MPI_ERR_INTERN,
        }
    }

    /// The same error, with a few words in front that say where it is.
    pub fn within(self, place: &str) -> Error {
        match *self.0 {
            Cause::Explained { class, sentence } => {
                Error::new(class, format!("{place}, {sentence}"))
            }
            _ => self,
        }
    }

    /// The same error, but one that ends the job whatever the handler, `because` of something.
    pub fn into_fatal(self, because: &str) -> Error {
        glass_btl::Error::System(format!("{because}: {self}")).into()
    }

    /// Is it one that ends the job, whatever the handler?
    pub fn is_fatal(&self) -> bool {
        matches!(*self.0, Cause::Fatal(_))
    }

    /// A code for a status's `MPI_ERROR` field. No handler runs.
    pub fn to_code(&self, call: &str) -> c_int {
        let code = self.reserve_code();
        self.explain(code, call);
        code
    }

    /// Does what `owner`'s error handler says. With no owner, the error ends the job.
    // ANCHOR: handle
    pub fn handle(
        &self,
        process: &Process,
        call: &str,
        owner: Option<&dyn ErrorOwner>,
        code: c_int,
    ) {
        let sentence = self.explain(code, call);
        if let Cause::Fatal(cause) = &*self.0 {
            fatal::transport_failed(process, cause, &sentence);
        }
        match owner.map(|owner| (owner.error_handler().get(), owner.handle_bits())) {
            Some((ErrorHandler::Return, _)) => {}
            Some((ErrorHandler::User(handler), object)) => handler.run(object, code),
            Some((ErrorHandler::Fatal | ErrorHandler::Abort, _)) | None => {
                abort(process, fatal::exit_code(self.class()), &sentence)
            }
        }
    }
    // ANCHOR_END: handle

    fn reserve_code(&self) -> c_int {
        match &*self.0 {
            Cause::Code(code) => *code,
            _ => codes::reserve(self.class()),
        }
    }

    /// Gives `code` its whole sentence, and returns that.
    fn explain(&self, code: c_int, call: &str) -> String {
        let place = this_rank().map(|rank| format!(" on {rank}")).unwrap_or_default();
        let sentence = format!("{call}{place}: {self}");
        match &*self.0 {
            Cause::Explained { class, .. } => {
                let sentence = format!("{sentence} ({})", classes::name(*class));
                codes::explain(code, &sentence);
                sentence
            }
            _ => sentence,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &*self.0 {
            Cause::Explained { sentence, .. } => out.write_str(sentence),
            Cause::Code(code) => {
                let text = codes::text_of(*code).unwrap_or_default();
                write!(
                    out,
                    "the program raised error code {code}: {:?}",
                    String::from_utf8_lossy(&text)
                )
            }
            Cause::Fatal(error) => error.fmt(out),
        }
    }
}

impl From<glass_btl::Error> for Error {
    #[cold]
    fn from(error: glass_btl::Error) -> Error {
        Error(Box::new(Cause::Fatal(error)))
    }
}

/// An error of `class` unless `condition` holds. The sentence is formatted only if it does not.
#[inline]
pub fn require(condition: bool, class: c_int, sentence: fmt::Arguments) -> Result {
    if condition { Ok(()) } else { Err(Error::new(class, fmt::format(sentence))) }
}

/// Refuses to go on if the program's arguments call for a block that cannot be had. Rust would end
/// the process with no word of which argument was at fault.
pub fn require_memory(bytes: usize, purpose: &str, fix: &str) -> Result {
    const TOO_SMALL_TO_ASK: usize = 1 << 26;
    // Untouched pages cost nothing. The compiler would drop a block that nobody looks at.
    let is_there = bytes < TOO_SMALL_TO_ASK
        || black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    let why = format_args!("{purpose} needs {bytes} bytes, and there is not so much memory; {fix}");
    require(is_there, MPI_ERR_NO_MEM, why)
}

thread_local! {
    static BEING_RETURNED: Cell<Option<(Error, c_int)>> = const { Cell::new(None) };
}
/// How many threads have one. Reading this is cheaper than reading a thread's own storage.
static THREADS_FAILING: AtomicUsize = AtomicUsize::new(0);

fn replace_returned(failure: Option<(Error, c_int)>) -> Option<(Error, c_int)> {
    THREADS_FAILING.fetch_add(failure.is_some().into(), Relaxed);
    let previous = BEING_RETURNED.replace(failure);
    THREADS_FAILING.fetch_sub(previous.is_some().into(), Relaxed);
    previous
}

impl From<Error> for Code {
    #[cold]
    fn from(error: Error) -> Code {
        let code = error.reserve_code();
        replace_returned(Some((error, code)));
        Code(NonZero::new(code).expect("an error's code is not MPI_SUCCESS"))
    }
}

impl From<glass_btl::Error> for Code {
    #[cold]
    fn from(error: glass_btl::Error) -> Code {
        Error::from(error).into()
    }
}

/// Might the call that is ending have failed?
#[inline]
pub fn any_is_being_returned() -> bool {
    THREADS_FAILING.load(Relaxed) != 0
}

/// Hands the error that this thread is returning from `call`, if any, to `owner`'s handler.
#[cold]
pub fn raise(process: &Process, call: &str, owner: Option<Rc<dyn ErrorOwner>>) {
    let Some((error, code)) = replace_returned(None) else { return };
    error.handle(process, call, owner.or_else(|| stand_in(process)).as_deref(), code);
}

/// Who hears of an error on no object: `MPI_COMM_SELF`. Before MPI 4.0 it was `MPI_COMM_WORLD`, so
/// a program that has set only that one's handler still gets what it was written for.
fn stand_in(process: &Process) -> Option<Rc<dyn ErrorOwner>> {
    let rank = process.rank()?;
    let comms = [MPI_COMM_SELF, MPI_COMM_WORLD].map(|comm| rank.communicators.get("", comm).ok());
    Some(comms.into_iter().flatten().find(|comm| comm.error_handler.was_ever_set())?)
}

/// Keeps the error that this thread is returning from the calls that a user's callback makes.
pub struct SetAside(Option<(Error, c_int)>);

impl SetAside {
    pub fn new() -> SetAside {
        SetAside(any_is_being_returned().then(|| replace_returned(None)).flatten())
    }
}

impl Drop for SetAside {
    fn drop(&mut self) {
        if self.0.is_some() {
            replace_returned(self.0.take());
        }
    }
}
