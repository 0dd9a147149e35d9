//! A rank's life: from `MPI_Init` or the first session, to `MPI_Finalize` or the process's exit.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glass_os as os;

use crate::abi::*;
use crate::base::error::{self, ErrorHandler, Result, require};
use crate::base::table::Table;
use crate::objects::attribute::Keyvals;
use crate::objects::call;
use crate::objects::communicator::{self, Facts};
use crate::objects::datatype;
use crate::objects::group::Group;
use crate::objects::info::Info;
use crate::objects::op;
use crate::objects::process::{Process, Rank, World};
use crate::objects::request::Orphans;
use crate::objects::session::Session;
use crate::services::diagnose::check;
use crate::services::dynamic::Connections;
use crate::services::file::Files;

impl Rank {
    /// Joins the job, and opens the transports.
    fn open() -> Result<Rank> {
        let runtime = crate::services::tool::open_runtime()?;
        error::name_this_rank(runtime.modex.me());
        crate::services::observe::record_events(&runtime.events);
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
                crate::services::diagnose::start(&rank)?;
                rank
            }
        };
        if thread_level == MPI_THREAD_MULTIPLE || crate::services::tool::has_threads() {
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

    /// `MPI_Session_init`. Any level is granted, but the rank is always locked: two sessions may be
    /// in use on two threads, though each has only one.
    pub fn start_session(&self, info: &Info, handler: ErrorHandler) -> Result<MPI_Session> {
        let session = Rc::new(Session::new(info, handler)?);
        self.open_rank(MPI_THREAD_MULTIPLE)?;
        session.handle.set(self.sessions.insert(session.clone())?);
        Ok(session.handle.get())
    }

    /// `MPI_Session_finalize`. It waits for no other process.
    pub fn end_session(&self, session: &Session) -> Result {
        let rank = self.running_rank()?;
        session.buffer.detach(&rank.progress)?;
        self.sessions.remove("session", session.handle.get()).map(drop)
    }

    pub fn has_sessions(&self) -> bool {
        !self.sessions.handles().is_empty()
    }
}
