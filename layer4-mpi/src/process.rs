//! Everything that the library owns, and its life from `MPI_Init` to `MPI_Finalize`.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use glass_btl::os;
use glass_pml::Progress;
use parking_lot::Mutex;

use crate::abi::*;
use crate::attribute::Keyvals;
use crate::buffered::BufferedSends;
use crate::communicator::{Communicator, Facts};
use crate::datatype::{self, Datatype};
use crate::diagnose::check::{self, Checker};
use crate::dynamic::Connections;
use crate::error::{self, Error, ErrorHandlers, Result, require};
use crate::file::Files;
use crate::group::Group;
use crate::info::Info;
use crate::message::Message;
use crate::op::{self, Op};
use crate::request::{Orphans, Request};
use crate::session::Session;
use crate::table::Table;
use crate::window::Window;
use crate::{call, communicator};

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
    rank: RefCell<Option<Rc<Rank>>>,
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

impl Rank {
    /// Joins the job, and opens the transports.
    fn open() -> Result<Rank> {
        let runtime = crate::tool::open_runtime()?;
        error::name_this_rank(runtime.modex.me());
        crate::observe::record_events(&runtime.events);
        let coll = glass_coll::Framework::open(&runtime)?;
        let (progress, checker) = check::wrap(glass_pml::open(runtime)?)?;
        coll.check_settings()?;
        Ok(Rank {
            progress,
            checker,
            coll,
            communicators: Table::reserving(MPI_COMM_SELF),
            contexts_made_up: Cell::new(0),
            groups: Group::predefined(),
            group_sessions: RefCell::default(),
            connections: Connections::default(),
            keyvals: Keyvals::default(),
            facts: Facts::default(),
            datatypes: datatype::predefined(),
            ops: op::predefined(),
            requests: Table::default(),
            orphans: Orphans::default(),
            windows: Table::default(),
            files: Files::default(),
            messages: Table::default(),
            buffered_sends: Rc::default(),
        })
    }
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

    /// `MPI_Init_thread`. Every level is granted.
    pub fn init(&self, thread_level: c_int) -> Result {
        let is_first = self.world.get() == World::NotStarted;
        let why = "MPI has been initialized before; a process may do that only once";
        require(is_first, MPI_ERR_OTHER, format_args!("{why}"))?;
        let rank = self.open_rank(thread_level)?;
        communicator::predefine(&rank);
        self.world.set(World::Running { thread_level, main_thread: os::this_thread() });
        rank.meet_parents(&*rank.communicators.get("", MPI_COMM_WORLD)?)
    }

    /// `MPI_Finalize`.
    pub fn finalize(&self) -> Result {
        let rank = self.running_rank()?;
        let why =
            format_args!("there is no MPI_Init to end; end a session with MPI_Session_finalize");
        require(matches!(self.world.get(), World::Running { .. }), MPI_ERR_OTHER, why)?;
        rank.delete_predefined_attributes()?;
        if self.has_sessions() {
            rank.communicators.withdraw(MPI_COMM_WORLD);
            rank.communicators.withdraw(MPI_COMM_SELF);
        } else {
            self.close_rank()?;
        }
        self.world.set(World::Finalized);
        Ok(())
    }

    /// As the process exits: leaves the job, if sessions have left the rank open and none uses it.
    pub fn close_idle_rank(&self) -> Result {
        let is_in_use = self.has_sessions() || matches!(self.world.get(), World::Running { .. });
        if is_in_use || self.rank().is_none() { Ok(()) } else { self.close_rank() }
    }

    /// The process's one rank, opened on first use and made fit for `thread_level`.
    pub fn open_rank(&self, thread_level: c_int) -> Result<Rc<Rank>> {
        let rank = match self.rank() {
            Some(rank) => rank,
            None => {
                let rank = Rc::new(Rank::open()?);
                self.rank.replace(Some(rank.clone()));
                call::open_shortcut(&rank);
                crate::diagnose::start(&rank)?;
                rank
            }
        };
        if thread_level == MPI_THREAD_MULTIPLE || crate::tool::has_threads() {
            call::share_between_threads(&rank);
        }
        Ok(rank)
    }

    /// Keeps messages moving until every rank is here, then leaves the job.
    fn close_rank(&self) -> Result {
        let rank = self.running_rank()?;
        rank.checker.iter().for_each(|checker| checker.take_stock(&rank));
        rank.buffered_sends.finish(&rank.progress)?;
        rank.orphans.finish_sends(&rank.progress)?;
        rank.take_leave()?;
        rank.progress.launcher_barrier()?;
        rank.orphans.finish_receives(&rank.progress)?;
        rank.progress.runtime().modex.finalize()?;
        call::close_shortcut();
        self.rank.take();
        Ok(())
    }
}
