//! A spawned job's launcher, and its socket to the launcher that started it.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use anyhow::{Context, Result};

use super::refusal;
use crate::launch::plan::SpawnSpec;

/// The parent speaks only when asked, so its socket is otherwise readable only once it has closed.
pub struct ParentLauncher {
    pub(super) socket: UnixStream,
    knows_outcome: Cell<bool>,
}

impl ParentLauncher {
    pub fn on_standard_input() -> Result<(ParentLauncher, SpawnSpec)> {
        let socket = io::stdin().as_fd().try_clone_to_owned()?.into();
        let parent = ParentLauncher { socket, knows_outcome: Cell::new(false) };
        let spec =
            serde_json::from_str(&parent.listen()).context("only mpiexec runs this command")?;
        Ok((parent, spec))
    }

    /// Says that every rank has reached `MPI_Init`.
    pub(super) fn confirm(&self) {
        self.report("cmd=spawn_result rc=0\n");
    }

    /// Says why the job did not start. False if it did, and so the reason is still to be printed.
    pub fn refuse(&self, why: &str) -> bool {
        self.report(&refusal("spawn", why))
    }

    fn report(&self, outcome: &str) -> bool {
        !self.knows_outcome.replace(true) && self.tell(outcome)
    }

    pub(super) fn ask(&self, request: &str) -> String {
        self.tell(request);
        self.listen()
    }

    pub(super) fn tell(&self, line: &str) -> bool {
        (&self.socket).write_all(line.as_bytes()).is_ok()
    }

    /// Empty if the parent has gone, which the poll loop is about to notice.
    fn listen(&self) -> String {
        BufReader::new(&self.socket)
            .lines()
            .next()
            .and_then(Result::ok)
            .map_or_else(String::new, |line| line + "\n")
    }
}
