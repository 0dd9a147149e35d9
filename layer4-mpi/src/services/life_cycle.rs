//! A rank's life: from `MPI_Init` or the first session, to `MPI_Finalize` or the process's exit.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use glass_btl::Peer;
use glass_pml::ProgressThread;

use super::diagnose::{self, check};
use super::state::Services;
use super::{async_progress, drain, mismatch, observe, other_mpi, replay, threads, tool};
use crate::abi::*;
use crate::base::error::{AbortChannel, ErrorHandler, Result, require};
use crate::base::lock::IS_PROGRAM_SERIAL;
use crate::objects::communicator;
use crate::objects::info::{self, Info};
use crate::objects::launcher;
use crate::objects::process::Process;
use crate::objects::rank::Rank;
use crate::objects::request::Scope;
use crate::objects::session::Session;
use crate::objects::world::{self, World};

/// `MPI_Init` waits for the whole job to start, and `MPI_Session_init` for nobody.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstCall {
    Init,
    SessionInit,
}

impl Rank {
    /// Joins the job, and opens the transports.
    fn open(first_call: FirstCall) -> Result<Rank> {
        let runtime = tool::open_runtime()?;
        // It stays open if a step below fails, because that error must end the other ranks too.
        let abort_channel = ManuallyDrop::new(AbortChannel::open(&runtime));
        other_mpi::look(runtime.modex.me())?;
        async_progress::check_settings(&runtime)?;
        let watched = observe::watch(&runtime);
        let coll = glass_coll::Framework::open(&runtime)?;
        let progress = match first_call {
            FirstCall::Init => glass_pml::open(runtime)?,
            FirstCall::SessionInit => {
                coll.publish_settings()?;
                glass_pml::open_alone(runtime)?
            }
        };
        if first_call == FirstCall::Init {
            coll.check_settings()?;
        }
        let (progress, replay) = replay::wrap(watched(progress));
        let (progress, checker) = check::wrap(progress)?;
        let modex = &progress.runtime().modex;
        info::JOB_SIZE.get_or_init(|| modex.size());
        world::name_this_host(modex.host_name_of(modex.me()));
        let rank = Rank::new(progress, coll);
        let _abort_channel = Some(ManuallyDrop::into_inner(abort_channel));
        rank.open_services(Services { checker, replay, _abort_channel, ..Services::default() });
        Ok(rank)
    }
}

impl Process {
    /// `MPI_Init_thread`. Every level is granted.
    pub fn init(&self, thread_level: c_int) -> Result {
        let is_first = world::get() == World::NotStarted;
        let why = "MPI has been initialized before; a process may do that only once";
        require(is_first, MPI_ERR_OTHER, format_args!("{why}"))?;
        IS_PROGRAM_SERIAL.fetch_or(thread_level != MPI_THREAD_MULTIPLE, Relaxed);
        let rank = self.open_rank(FirstCall::Init, thread_level)?;
        let everyone = (0..rank.progress.runtime().modex.size() as u32).map(Peer);
        launcher::await_start_of(&rank.progress, &rank.coll, everyone)?;
        communicator::predefine(&rank);
        world::start(thread_level);
        rank.meet_parents(&*rank.communicators.get("", MPI_COMM_WORLD)?)
    }

    /// `MPI_Finalize`.
    pub fn finalize(&self) -> Result {
        let rank = self.running_rank()?;
        let why =
            format_args!("there is no MPI_Init to end; end a session with MPI_Session_finalize");
        require(matches!(world::get(), World::Running { .. }), MPI_ERR_OTHER, why)?;
        diagnose::look_for_an_exception();
        rank.delete_predefined_attributes()?;
        drain::start_replying(&rank.progress);
        rank.buffered_sends.finish(&rank.progress, Scope::World)?;
        rank.freed_requests.finish_world_sends(&rank.progress)?;
        let senders = rank.freed_requests.possible_senders(&rank.progress);
        drain::await_last_messages(&rank.progress, senders)?;
        if self.has_sessions() {
            rank.freed_requests.finish_world_receives(&rank.progress)?;
            communicator::withdraw_predefined(&rank);
        } else {
            self.close_rank()?;
        }
        world::finalize();
        Ok(())
    }

    /// As the process exits: leaves the job, if sessions have left the rank open and none uses it.
    pub fn close_idle_rank(&self) -> Result {
        if self.is_in_use() || self.rank().is_none() { Ok(()) } else { self.close_rank() }
    }

    fn is_in_use(&self) -> bool {
        self.has_sessions() || matches!(world::get(), World::Running { .. })
    }

    /// The process's one rank, opened on first use and made fit for `thread_level`.
    fn open_rank(&self, first_call: FirstCall, thread_level: c_int) -> Result<Rc<Rank>> {
        let rank = match self.rank() {
            Some(rank) => rank,
            None => {
                let rank = self.keep_rank(Rank::open(first_call)?);
                if !ProgressThread::is_wanted(rank.progress.runtime())? {
                    threads::let_them_in_during_waits(&rank);
                }
                mismatch::watch(&rank)?;
                rank.services().replay.iter().for_each(|replay| replay.start(&rank));
                diagnose::start(&rank)?;
                rank
            }
        };
        if thread_level == MPI_THREAD_MULTIPLE || tool::has_threads() {
            self.share_between_threads();
        }
        async_progress::start(&rank)?;
        Ok(rank)
    }

    /// Keeps messages moving until every rank is here, then leaves the job.
    fn close_rank(&self) -> Result {
        async_progress::stop();
        let rank = self.running_rank()?;
        rank.services().checker.iter().for_each(|checker| checker.report_leaks(&rank));
        rank.services().replay.iter().for_each(|replay| replay.finish());
        rank.freed_requests.finish_the_rest(&rank.progress)?;
        rank.finish_last_barriers()?;
        launcher::finish_first_barrier(&rank.progress)?;
        launcher::last_barrier(&rank.progress)?;
        rank.freed_requests.finish_world_receives(&rank.progress)?;
        rank.progress.runtime().modex.finalize()?;
        rank.close_services();
        self.drop_rank();
        Ok(())
    }

    /// `MPI_Session_init`. Any level is granted, but the rank is always locked: two sessions may be
    /// in use on two threads, though each has only one.
    pub fn start_session(&self, info: &Info, handler: ErrorHandler) -> Result<MPI_Session> {
        let session = Session::new(info, handler)?;
        let level = info.text("thread_level").unwrap_or_default();
        IS_PROGRAM_SERIAL.fetch_or(!level.eq_ignore_ascii_case("MPI_THREAD_MULTIPLE"), Relaxed);
        self.open_rank(FirstCall::SessionInit, MPI_THREAD_MULTIPLE)?;
        self.add_session(session)
    }

    /// `MPI_Session_finalize`. It waits only for the session's own transfers.
    pub fn end_session(&self, session: &Session) -> Result {
        let rank = self.running_rank()?;
        rank.finish_transfers(Scope::Session(session))?;
        session.buffer.detach(&rank.progress)?;
        self.remove_session(session)?;
        // The rank stays open, but a thread would keep the process alive after `pthread_exit`.
        if !self.is_in_use() {
            async_progress::stop();
        }
        Ok(())
    }

    pub fn has_sessions(&self) -> bool {
        !self.sessions.handles().is_empty()
    }
}
