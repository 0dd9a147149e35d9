//! Sessions: a way for each part of a program to start and end MPI without the others knowing.
//!
//! They all share the process's one [`Rank`](crate::process::Rank), with `MPI_Init` too. A launcher
//! can be left only once, so after the last session the rank stays open for the next, and closes when
//! the process exits.

use std::cell::Cell;
use std::rc::Rc;

use crate::abi::*;
use crate::buffered::Attachment;
use crate::call::Call;
use crate::error::{Error, ErrorHandler, ErrorOwner, HandlerSlot, Result};
use crate::info::Info;
use crate::process::Process;

/// As hints spell them, weakest first.
const THREAD_LEVELS: [&str; 4] =
    ["MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"];

/// What an `MPI_Session` names.
pub struct Session {
    handle: Cell<MPI_Session>,
    thread_level: &'static str,
    pub error_handler: HandlerSlot,
    /// For the buffered sends of its communicators.
    pub buffer: Attachment,
}

impl Session {
    /// `MPI_Session_get_info`.
    pub fn hints(&self) -> Info {
        let mut info = Info::with_memory_kinds();
        info.set("thread_level", self.thread_level);
        info
    }
}

impl ErrorOwner for Session {
    fn error_handler(&self) -> &HandlerSlot {
        &self.error_handler
    }

    fn handle_bits(&self) -> usize {
        self.handle.get().bits()
    }
}

impl Process {
    /// `MPI_Session_init`. Any level is granted, but the rank is always locked: two sessions may be
    /// in use on two threads, though each has only one.
    pub fn start_session(&self, info: &Info, handler: ErrorHandler) -> Result<MPI_Session> {
        let wanted = info.text("thread_level").unwrap_or(THREAD_LEVELS[3]);
        let level = THREAD_LEVELS.into_iter().find(|level| level.eq_ignore_ascii_case(wanted));
        let thread_level = level.ok_or_else(|| {
            let why = format!("the hint thread_level is {wanted:?}; use one of {THREAD_LEVELS:?}");
            Error::new(MPI_ERR_INFO_VALUE, why)
        })?;
        self.open_rank(MPI_THREAD_MULTIPLE)?;
        let (handle, error_handler, buffer) =
            (MPI_SESSION_NULL.into(), HandlerSlot::default(), Attachment::default());
        let session = Rc::new(Session { handle, thread_level, error_handler, buffer });
        session.error_handler.set(handler);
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

impl<State> Call<State> {
    /// The argument `session`. From here on, this call's errors go to its handler.
    pub fn session(&self, handle: MPI_Session) -> Result<Rc<Session>> {
        let session = self.process().sessions.get("session", handle)?;
        self.blame(session.clone());
        Ok(session)
    }
}
