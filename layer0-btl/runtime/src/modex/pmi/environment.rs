//! What a launcher that serves PMI-1 leaves in the environment.

use std::env;

use glass_os::{LauncherSocket, Standing};

use crate::modex::launcher::HOW_TO_START;
use crate::{Error, Result};

pub(super) fn variable(name: &str) -> Result<u32> {
    env::var(name).ok().and_then(|value| value.parse().ok()).ok_or_else(|| {
        Error::Launcher(format!("the launcher left no number in {name}; {HOW_TO_START}"))
    })
}

/// The socket that `PMI_FD` names, or a new one if a wrapper has closed that. There is none for a
/// program that a rank has started, which is a job of its own.
pub(super) fn socket_to_launcher() -> Result<Option<LauncherSocket>> {
    let descriptor = match glass_os::standing() {
        Standing::Inherited => {
            follow_launcher();
            variable("PMI_FD")? as _
        }
        Standing::Renewed { pmi, .. } => pmi,
        Standing::Outsider => return Ok(None),
    };
    LauncherSocket::inherit(descriptor).map(Some).map_err(not_inherited)
}

/// Under our own launcher, makes sure that this process does not outlive it.
fn follow_launcher() -> Option<()> {
    let pipe = env::var("GLASS_LAUNCHER_PIPE").ok()?;
    let (descriptor, inode) = pipe.split_once(':')?;
    glass_os::die_when_pipe_closes(descriptor.parse().ok()?, inode.parse().ok()?).ok()
}

fn not_inherited(cause: std::io::Error) -> Error {
    Error::Launcher(format!(
        "PMI_FD does not name a launcher's socket ({cause}). A script between mpiexec and this \
         program must leave that descriptor open; to run as a job of one, unset PMI_FD"
    ))
}
