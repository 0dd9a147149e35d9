//! The services' share of a rank's state. It is a global of its own, so that the objects, which
//! lie below, need not know what is built on them.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::rc::Rc;

use super::diagnose::check::Checker;
use super::dynamic::Connections;
use super::file::Files;
use super::replay::Replay;
use super::window::{CallTime, Spare, Window};
use crate::abi::*;
use crate::base::error::AbortChannel;
use crate::base::lock::OneThreadAtATime;
use crate::base::table::Table;
use crate::objects::rank::Rank;

#[derive(Default)]
pub struct Services {
    pub windows: Table<MPI_Win, Rc<Window>>,
    pub spare_queues: RefCell<Option<Spare>>,
    pub kernel_copy: Rc<CallTime>,
    pub files: Files,
    pub connections: Connections,
    /// Only under `mpiexec --check`.
    pub checker: Option<Rc<Checker>>,
    /// Only under `mpiexec --record`, `--replay` and `--explore`.
    pub replay: Option<Rc<Replay>>,
    pub _abort_channel: Option<AbortChannel>,
}

static SERVICES: OneThreadAtATime<RefCell<Option<Rc<Services>>>> =
    OneThreadAtATime::new(RefCell::new(None));

impl Rank {
    #[inline]
    pub fn services(&self) -> Rc<Services> {
        self.services_place().borrow_mut().get_or_insert_default().clone()
    }

    /// Shows `visit` a window, with no reference counted. It must not wait or call the user's code.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with_window<T>(
        &self,
        win: MPI_Win,
        visit: impl FnOnce(&Window) -> Option<T>,
    ) -> Option<T> {
        self.services_place().borrow().as_ref()?.windows.find(win, |window| visit(window))?
    }

    pub(super) fn open_services(&self, services: Services) {
        self.services_place().replace(Some(Rc::new(services)));
    }

    /// Drops whatever windows, files and ports the program has left open.
    pub(super) fn close_services(&self) {
        self.services_place().take();
    }

    #[inline]
    fn services_place(&self) -> &RefCell<Option<Rc<Services>>> {
        // SAFETY: a process has one rank, and a thread that has it holds the lock or needs none.
        unsafe { SERVICES.get() }
    }
}
