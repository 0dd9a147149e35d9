//! Which kind of launcher started this process? Only its environment can tell.

use std::env;

use glass_os as os;

use crate::{Error, Result};

pub(super) const HOW_TO_START: &str = "start it with Glass MPI's `mpiexec -n N PROGRAM`, or under \
     Slurm with `srun -K --mpi=pmi2` or `srun -K --mpi=pmix`";

pub(super) enum Kind {
    Pmi,
    Pmix,
    /// This process is a job of one.
    None,
}

pub(super) fn kind() -> Result<Kind> {
    // What the shell of `srun --pty` has inherited was meant for the shell, whose fellow tasks are no
    // ranks. The variables alone do not show that shell, since a step that it starts inherits them.
    let shell =
        number("SLURM_TASK_PID").filter(|&task| is_set("SLURM_PTY_PORT") && os::is_typed_in(task));
    let job = env::var("PMIX_NAMESPACE").unwrap_or_default();
    let is_the_shells_job = shell.is_some() && job.starts_with("slurm.pmix.");

    let launcher = if is_set("PMI_FD") && !is_pmi_left_over(shell) {
        return Ok(Kind::Pmi);
    } else if is_set("PMIX_RANK") && !is_the_shells_job {
        let is_a_ranks_child = os::is_below_an_mpi_program(&format!("PMIX_NAMESPACE={job}"));
        return Ok(if is_a_ranks_child { Kind::None } else { Kind::Pmix });
    } else if is_set("OMPI_COMM_WORLD_SIZE") && !is_set("GLASS_LAUNCHER_PIPE") {
        // Our launcher sets Open MPI's variables too, for scripts.
        "an mpirun of Open MPI's that has no PMIx"
    } else if is_set("PMI_PORT") {
        "a launcher that serves PMI on a port"
    } else if number("SLURM_STEP_NUM_TASKS").is_some_and(|tasks| tasks > 1) && shell.is_none() {
        "srun without --mpi=pmi2 or --mpi=pmix"
    } else {
        return Ok(Kind::None);
    };
    // Carrying on would make several jobs that each believe they are rank 0.
    Err(Error::Launcher(format!(
        "this program was started by {launcher}, which Glass MPI cannot talk to; {HOW_TO_START}"
    )))
}

/// Is `PMI_FD` from an outer launcher, and not from the one that started this process?
fn is_pmi_left_over(shell: Option<u32>) -> bool {
    let socket_of = |process: &str| os::socket_of(process, number("PMI_FD")?);
    match socket_of("thread-self") {
        Some(ours) => shell.is_some_and(|shell| Some(ours) == socket_of(&shell.to_string())),
        // Our own launcher replaces a socket that a wrapper has closed.
        None => is_set("PMIX_RANK") && !is_set("GLASS_LAUNCHER_PIPE"),
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some()
}

fn number(variable: &str) -> Option<u32> {
    env::var(variable).ok()?.parse().ok()
}
