//! A launcher's last barrier holds only its own job. So that no process leaves while one of another
//! job still needs it, each communicator that spans jobs ends with a barrier of its own.
//!
//! `MPI_Comm_free` only starts that barrier. `MPI_Finalize` starts those of the communicators that
//! are left, all at once so that their order cannot matter, and waits for them all.

use glass_coll::{Call, Style};

use crate::base::error::Result;
use crate::objects::communicator::Communicator;
use crate::objects::rank::Rank;

impl Rank {
    /// Starts the last barrier of a communicator that is going, if it spans jobs.
    pub fn start_last_barrier(&self, comm: &Communicator) -> Result {
        let job_size = self.progress.runtime().modex.size();
        if !comm.group.reaches_past(job_size) && !comm.partners().reaches_past(job_size) {
            return Ok(());
        }
        let barrier = comm.collectives().plan(Call::Barrier, Style::Nonblocking)?;
        let under_way = self.services().connections.last_barriers.clone();
        under_way.set(under_way.get() + 1);
        self.progress.spawn(async move {
            // Only a transport can fail it, and the wait that drives this task reports that.
            let _ = barrier.start().await;
            under_way.set(under_way.get() - 1);
        });
        Ok(())
    }

    /// Returns once every connected process of another job is leaving too, or has let go of us.
    pub fn finish_last_barriers(&self) -> Result {
        for handle in self.communicators.handles() {
            self.start_last_barrier(&*self.communicators.get("", handle)?)?;
        }
        Ok(self
            .progress
            .wait_until(|| (self.services().connections.last_barriers.get() == 0).then_some(()))?)
    }
}
