//! Starting without waiting for the rest of the job, as `MPI_Session_init` must.
//!
//! The rank publishes its entry and enters the first barrier, but does not wait for its end. Before it
//! talks to a peer, it makes sure that this peer has started.

use std::ops::Range;

use super::Modex;
use crate::Result;

impl Modex {
    /// In place of the [`Modex::barrier`] that follows [`Modex::publish`]. That barrier must be
    /// [over](Modex::barrier_is_over) before this rank enters another.
    pub fn start_alone(&self) -> Result<()> {
        if let Some(launcher) = self.store.borrow_mut().launcher() {
            (launcher.started_alone, launcher.peers_may_be_absent) = (true, true);
        }
        if let Some(pmix) = self.store.borrow_mut().pmix() {
            pmix.started_alone = true;
        }
        self.enter_barrier()
    }

    /// Did this rank [start alone](Modex::start_alone), under a launcher?
    pub fn started_alone(&self) -> bool {
        let mut store = self.store.borrow_mut();
        store.launcher().is_some_and(|launcher| launcher.started_alone)
            || store.pmix().is_some_and(|pmix| pmix.started_alone)
    }

    /// Can the entries of these ranks be fetched? It never blocks. Ask until it says yes, with
    /// [`Modex::arm_launcher`] before each sleep.
    pub fn have_started(&self, ranks: Range<u32>) -> Result<bool> {
        let mut store = self.store.borrow_mut();
        if let Some(pmix) = store.pmix() {
            return pmix.have_all_started();
        }
        store.launcher().map_or(Ok(true), |launcher| launcher.have_started(ranks))
    }
}
