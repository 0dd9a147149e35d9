//! Ranks that do not run on our library. The job goes on, since MPICH's programs work under us.
//!
//! `--check`, `--trace`, `--explain` and `--profile` do not see such ranks, so an empty report would
//! look like a clean one.

use glass_report::other_mpi::OtherMpi;

use super::Job;
use super::diagnosis::name_ranks;
use super::fault::Fault;
use super::pmi::Phase;
use crate::launch::message::Rank;

impl Job<'_> {
    pub(super) fn take_other_mpi(&mut self, rank: Rank, found: OtherMpi) {
        if found.is_hopeless {
            self.fail(Fault::two_mpis(found.line));
        } else if !self.options.is_quiet {
            self.output.say(&format!("warning: {}", found.line));
        }
        // Beside ours, it hides nothing from the tools.
        if !found.is_beside_ours {
            self.other_mpis.entry(found.library).or_default().insert(rank);
        }
    }

    /// Once the job has ended. It fails a check, and is a warning otherwise.
    pub(super) fn report_unwatched_ranks(&mut self) {
        let Some(tool) = self.is_checked.then_some("--check").or(self.options.observer.tool())
        else {
            return;
        };
        let reasons = self.why_unwatched();
        if reasons.is_empty() {
            return;
        }
        let message = format!("{tool} did not see the whole job:\n  {}", reasons.join("\n  "));
        match self.is_checked && self.fault.is_none() {
            true => self.fault = Some(Fault::incomplete_check(message)),
            false => self.output.say(&format!("warning: {message}")),
        }
    }

    fn why_unwatched(&self) -> Vec<String> {
        let (mut reasons, mut is_explained) = (Vec::new(), vec![false; self.plan.ranks.len()]);
        for (library, ranks) in &self.other_mpis {
            ranks.iter().for_each(|&rank| is_explained[rank as usize] = true);
            let ranks = name_ranks(&Vec::from_iter(ranks.iter().copied()));
            reasons.push(format!("{ranks} loaded {library}, which is not Glass MPI"));
        }
        // In a job that failed, ranks may have been ended before they could start.
        if self.fault.is_some() {
            return reasons;
        }
        let others = (0..is_explained.len() as Rank).filter(|&rank| !is_explained[rank as usize]);
        let (idle, mut unchecked): (Vec<_>, _) =
            others.partition(|&rank| self.world.phase(rank) == Phase::BeforeInit);
        unchecked.retain(|&rank| self.is_checked && !self.diagnosis.has_checked(rank));
        if !idle.is_empty() {
            let ranks = name_ranks(&idle);
            reasons.push(format!("{ranks} never called Glass MPI's MPI_Init or MPI_Session_init"));
        }
        if !unchecked.is_empty() {
            reasons.push(format!(
                "{} ran no checks. A script around the program must pass on the GLASS_ variables \
                 and the open descriptors",
                name_ranks(&unchecked)
            ));
        }
        reasons
    }
}
