//! Everything that the library owns.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use glass_pml::Progress;
use parking_lot::Mutex;

use crate::abi::*;
use crate::base::error::{Error, ErrorHandlers, Result};
use crate::base::table::Table;
use crate::objects::attribute::Keyvals;
use crate::objects::buffered::BufferedSends;
use crate::objects::communicator::{Communicator, Facts};
use crate::objects::datatype::Datatype;
use crate::objects::group::Group;
use crate::objects::info::Info;
use crate::objects::message::Message;
use crate::objects::op::Op;
use crate::objects::request::{Orphans, Request};
use crate::objects::session::Session;
use crate::services::diagnose::check::Checker;
use crate::services::dynamic::Connections;
use crate::services::file::Files;
use crate::services::window::Window;

/// What exists for the whole life of the process.
///
/// At every level of thread support, any thread may work on info objects and error handlers while
/// another is in a call that took no lock. So those two tables have locks of their own.
#[derive(Default)]
pub struct Process {
    pub error_handlers: ErrorHandlers,
    pub infos: Mutex<Table<MPI_Info, Info>>,
    pub sessions: Table<MPI_Session, Rc<Session>>,
    pub world: Cell<World>,
    pub rank: RefCell<Option<Rc<Rank>>>,
}

/// How far the program is between `MPI_Init` and `MPI_Finalize`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum World {
    #[default]
    NotStarted,
    Running {
        thread_level: c_int,
        main_thread: usize,
    },
    Finalized,
}

/// What exists while MPI is running: the layers below, and a table for each kind of handle.
pub struct Rank {
    pub progress: Rc<Progress>,
    pub coll: Rc<glass_coll::Framework>,
    /// Only under `mpiexec --check`.
    pub checker: Option<Rc<Checker>>,
    pub communicators: Table<MPI_Comm, Rc<Communicator>>,
    pub contexts_made_up: Cell<u64>,
    pub groups: Table<MPI_Group, Group>,
    /// For each group that came from a session, which one.
    pub group_sessions: RefCell<HashMap<MPI_Group, Rc<Session>>>,
    pub connections: Connections,
    pub keyvals: Keyvals,
    pub facts: Facts,
    pub datatypes: Table<MPI_Datatype, Rc<Datatype>>,
    pub ops: Table<MPI_Op, Op>,
    pub requests: Table<MPI_Request, Request>,
    pub orphans: Orphans,
    pub windows: Table<MPI_Win, Rc<Window>>,
    pub files: Files,
    pub messages: Table<MPI_Message, Message>,
    pub buffered_sends: Rc<BufferedSends>,
}

impl Process {
    /// The rank, if MPI is running.
    pub fn rank(&self) -> Option<Rc<Rank>> {
        self.rank.borrow().clone()
    }

    /// The rank, or an error that says why there is none.
    pub fn running_rank(&self) -> Result<Rc<Rank>> {
        let why = match self.world.get() {
            World::Finalized => "MPI_Finalize has already been called; move this call before it",
            _ => "MPI is not running yet; call MPI_Init first",
        };
        self.rank().ok_or_else(|| Error::new(MPI_ERR_OTHER, why))
    }
}
