//! MPI-IO: a file that a group of ranks have open together.
//!
//! Each rank has its own descriptor, and its own [`view`]: the bytes of the file that it can see,
//! taken as one stream. Every read or write is a stretch of that stream, and is one [`Access`].
//!
//! | Question | Module |
//! |---|---|
//! | Where in the stream does the access start? | [`access`], and [`shared`] for the shared pointer |
//! | Where is that in the file? | [`view`] |
//! | Who makes the system calls? | the rank itself, in [`direct`]; or a few for all, in [`two_phase`] |
//! | How are numbers spelled there? | [`representation`], [`convert`] |
//! | How does every rank hear of a failure? | [`team`] |

mod access;
mod control;
mod convert;
mod coverage;
mod direct;
mod disk;
mod hints;
mod open;
mod places;
mod rebuild;
mod representation;
mod shared;
mod team;
mod two_phase;
mod view;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub use self::access::{Access, Direction, Memory, Position};
use self::disk::Disk;
pub use self::disk::delete;
use self::hints::Hints;
pub use self::open::Mode;
pub use self::rebuild::Type;
pub use self::representation::{Conversion, Registered, Representation};
use self::shared::SharedPointer;
use self::team::Team;
pub use self::view::View;
use crate::abi::*;
use crate::base::error::{ErrorHandler, ErrorOwner, HandlerSlot, Result, StandaloneHandler};
use crate::base::table::Table;
use crate::objects::call::Call;
use crate::objects::communicator::Communicator;
use crate::objects::status::Completion;

/// What an `MPI_File` names.
pub struct File {
    handle: Cell<MPI_File>,
    team: Rc<Team>,
    disk: Disk,
    pub mode: Mode,
    view: RefCell<Rc<View>>,
    /// The individual file pointer. Both pointers count bytes of the view's stream.
    pointer: Cell<usize>,
    shared_pointer: SharedPointer,
    pub is_atomic: Cell<bool>,
    hints: Cell<Hints>,
    /// The split collective call that has begun, and what its `_end` call will report.
    split: RefCell<Option<(&'static str, Completion)>>,
    error_handler: HandlerSlot,
}

impl File {
    pub fn view(&self) -> Rc<View> {
        self.view.borrow().clone()
    }

    /// A private duplicate of the communicator that the file was opened on.
    pub fn comm(&self) -> &Communicator {
        &self.team.comm
    }
}

impl ErrorOwner for File {
    fn error_handler(&self) -> &HandlerSlot {
        &self.error_handler
    }

    fn handle_bits(&self) -> usize {
        self.handle.get().bits()
    }
}

/// A rank's files, and what they have in common.
pub struct Files {
    pub open: Table<MPI_File, Rc<File>>,
    /// `MPI_FILE_NULL`. Its error handler hears of calls that have no file, and new files inherit it.
    pub null: Rc<StandaloneHandler>,
    representations: RefCell<HashMap<String, Rc<Registered>>>,
}

impl Default for Files {
    /// Unlike any other object's, a file's errors are returned unless the program says otherwise.
    fn default() -> Files {
        let null = Rc::new(StandaloneHandler::new::<MPI_File>(ErrorHandler::Return));
        Files { open: Table::default(), null, representations: RefCell::default() }
    }
}

impl Files {
    /// For a deadlock report: the file of a stalled call. `MPI_File_close` has no handle.
    pub fn awaited(&self, handle: Option<MPI_File>) -> Option<Rc<File>> {
        let handles = handle.map_or_else(|| self.open.handles(), |handle| vec![handle]);
        handles.into_iter().filter_map(|it| self.open.peek(it)).find(|file| file.team.is_busy())
    }
}

impl Call<'_> {
    /// The argument `fh`. From here on, this call's errors go to its handler.
    pub fn file(&self, handle: MPI_File) -> Result<Rc<File>> {
        let file = self
            .services()
            .files
            .open
            .get("fh", handle)
            .inspect_err(|_| self.raise_errors_on_null_file())?;
        self.raise_errors_on(file.clone());
        // Rank 0 serves the shared pointer, even in a loop of calls that need not wait.
        self.progress.tick()?;
        Ok(file)
    }

    /// Sends this call's error to `MPI_FILE_NULL`'s handler.
    pub fn raise_errors_on_null_file(&self) {
        self.raise_errors_on(self.services().files.null.clone());
    }
}
