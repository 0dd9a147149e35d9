//! The commands, tested as a user meets them: installed, and with real processes.

mod aborts;
mod at_rest;
mod bound;
mod checkpoints;
mod cluster;
mod confined;
mod faults;
mod habits;
mod headless;
mod hosts;
mod info;
mod install;
mod job_scripts;
mod memcheck;
mod mismatch;
mod model;
mod networks;
mod open_mpi_files;
mod other_mpis;
mod pmix;
mod sanitizers;
mod signalled;
mod spawning;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod tune;
mod unwatched;
mod windows;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use nix::sys::signal::{self, SigHandler, Signal};
use nix::unistd::Pid;
use support::{Outcome, Running};
use tempfile::TempDir;

/// Any fault ends the job within this time.
const PROMISE: Duration = Duration::from_secs(5);

/// One test's folder. Its path also marks, in their environment, the processes that the test starts.
struct Bench(TempDir);

impl Bench {
    fn new() -> Bench {
        Bench(support::scratch())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn script(&self, name: &str, text: &str) {
        // Had this process held the file open, a fork on another thread could make it unrunnable.
        let mut writer = Command::new("sh");
        writer.args(["-c", "printf '%s' \"$1\" > \"$0\""]).arg(self.path(name)).arg(text);
        support::run(&mut writer).succeeded();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Compiles a C file of the workspace into this folder.
    fn compile(&self, source: &str) {
        support::compile(&support::workspace().join(source), self.0.path(), &[]);
    }

    /// An installed command, with arguments that are split at spaces.
    fn command(&self, name: &str, arguments: &str) -> Command {
        let mut command = support::command(name);
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("BENCH", self.0.path());
        command
    }

    fn mpiexec(&self, arguments: &str) -> Outcome {
        support::run(&mut self.command("mpiexec", arguments))
    }

    /// `mpiexec`, with a shell script for its program.
    fn sh(&self, flags: &str, script: &str) -> Command {
        let mut mpiexec = self.command("mpiexec", flags);
        mpiexec.args(["sh", "-c", script]);
        mpiexec
    }

    /// A shell line that can use the installed commands.
    fn pipeline(&self, line: &str) -> Command {
        let path = format!("{}:{}", support::prefix().join("bin").display(), env!("PATH"));
        let mut shell = self.command("/bin/sh", "-c");
        shell.arg(line).env("PATH", path);
        shell
    }

    /// Makes a stand-in for ssh, and returns the flags that choose it. It starts afresh in the root
    /// folder as a login does, names the host in `ON`, and keeps a log. There is no host `nowhere`.
    fn fake_ssh(&self) -> &'static str {
        let text = r#"#!/bin/sh
            echo "$*" >> agent.log
            echo $$ > "$1.pid"
            [ "$1" != nowhere ] || { echo "Could not resolve hostname $1" >&2; exit 255; }
            echo "Welcome to $1"
            host=$1; shift; cd /
            exec env -i BENCH="$BENCH" ON="$host" PATH="$PATH" sh -c "exec $*""#;
        self.script("agent", text);
        "--mca plm_rsh_agent ./agent"
    }

    /// The command lines of this test's living processes.
    fn processes(&self) -> Vec<String> {
        let mark = format!("BENCH={}\0", self.0.path().display());
        let text =
            |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let folders = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let is_ours = |folder: &PathBuf| text(&folder.join("environ")).contains(&mark);
        folders.filter(is_ours).map(|folder| text(&folder.join("cmdline"))).collect()
    }

    #[track_caller]
    fn assert_nothing_is_left(&self) {
        let emptied = support::within(PROMISE, || self.processes().is_empty().then_some(()));
        assert!(emptied.is_some(), "still running: {:?}", self.processes());
    }
}

fn kill(pid: impl ToString, signal: Signal) {
    signal::kill(Pid::from_raw(pid.to_string().trim().parse().unwrap()), signal).unwrap();
}

fn run(mut command: Command) -> Outcome {
    support::run(&mut command)
}

/// It can be interrupted even if a script runs these tests in the background, with SIGINT ignored.
#[allow(unsafe_code)]
fn start(mut command: Command) -> Running {
    // SAFETY: no handler is installed.
    unsafe { signal::signal(Signal::SIGINT, SigHandler::SigDfl) }.unwrap();
    Running::start(&mut command)
}
