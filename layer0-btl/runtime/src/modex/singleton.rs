//! A launcher for a process that was started without one, but now wants to spawn or publish.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use glass_os as os;

use super::pmi::Pmi;

/// `glassmpi serve`, with a PMI socket as its standard input. If this process dies, the socket
/// closes and the launcher ends every job that it has started.
pub(super) struct Launcher {
    pub pmi: Pmi,
    socket: UnixStream,
    process: Child,
}

impl Launcher {
    pub fn start() -> Result<Launcher, String> {
        let command = command();
        let start = || -> std::io::Result<Launcher> {
            let (socket, theirs) = os::above_stdio(UnixStream::pair)?;
            let pmi = Pmi::over(socket.try_clone()?.into(), "glass-singleton".into());
            // In a group of its own, it outlives a Ctrl-C that this process catches.
            let process = Command::new(&command)
                .arg("serve")
                .process_group(0)
                .stdin(OwnedFd::from(theirs))
                .spawn()?;
            Ok(Launcher { pmi, socket, process })
        };
        start().map_err(|cause| {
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
            let _ = self.socket.shutdown(Shutdown::Both);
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
