//! A launcher for a process that was started without one, but now wants to spawn or publish.

use std::path::PathBuf;
use std::process::{Child, Command};

use glass_os as os;

use super::pmi::Pmi;

/// `glassmpi serve`, with a PMI socket as its standard input. If this process dies, the socket
/// closes and the launcher ends every job that it has started.
pub(super) struct Launcher {
    pub pmi: Pmi,
    process: Child,
}

impl Launcher {
    pub fn start() -> Result<Launcher, String> {
        let command = command();
        let started = os::LauncherSocket::to_child(Command::new(&command).arg("serve"));
        let greet = |(socket, process)| Launcher {
            pmi: Pmi::over(socket, "glass-singleton".into()),
            process,
        };
        started.map(greet).map_err(|cause| {
            format!(
                "a program that no launcher started needs {} for this, which cannot be run: \
                 {cause}; put it on PATH, or start the program with mpiexec",
                command.display()
            )
        })
    }

    /// Waits for the spawned jobs to end, as `mpiexec` would. It has itself reported any failure.
    pub fn finish(mut self) {
        if self.pmi.ask("cmd=finalize").is_err() {
            self.pmi.stop_writing();
        }
        let _ = self.process.wait();
    }
}

/// The one that was installed with this library, or else the one on `PATH`.
fn command() -> PathBuf {
    let installed =
        os::library_file().and_then(|file| Some(file.parent()?.parent()?.join("bin/glassmpi")));
    installed.filter(|file| file.is_file()).unwrap_or("glassmpi".into())
}
