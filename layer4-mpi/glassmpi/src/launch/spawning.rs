//! The two commands that only Glass MPI itself runs, for `MPI_Comm_spawn`. The head's `family`
//! module says how they fit together.

use std::rc::Rc;

use anyhow::Result;
use nix::unistd;

use super::head::{Elder, Job};
use super::plan::{Options, Plan};
use crate::os;

/// `glassmpi spawned`: runs the job that another launcher describes on standard input.
pub fn spawned() -> Result<u8> {
    let (elder, brief) = Elder::on_standard_input()?;
    let elder = Rc::new(elder);
    let run = |signals| {
        let options = brief.options()?;
        let params = options.params()?;
        let mut plan = Plan::new(&options)?;
        plan.universe_size = plan.universe_size.max(brief.ancestors + plan.ranks.len());
        let mut job = Job::start(&plan, &options, &params, signals)?;
        job.work_for(elder.clone(), &brief);
        job.supervise()
    };
    os::guarded(|signals| {
        run(signals).or_else(|why| if elder.refuse(&format!("{why:#}")) { Ok(0) } else { Err(why) })
    })
}

/// `glassmpi serve`: a launcher with no ranks, for the process that has started it.
pub fn serve() -> Result<u8> {
    let guest = unistd::getppid();
    os::guarded(|signals| {
        let (plan, options) = (Plan::default(), Options::default());
        let mut job = Job::start(&plan, &options, &options.params()?, signals)?;
        job.family.receive_guest(guest)?;
        job.supervise()
    })
}
