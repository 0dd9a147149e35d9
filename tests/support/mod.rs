//! What the tests from outside share: an installed tree, and commands that cannot hang.

#![allow(dead_code, reason = "each test target uses its own part")]

pub mod program;

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempDir};

/// Long enough for a busy machine; only a hang reaches it.
pub const TIMEOUT: Duration = Duration::from_secs(60);

/// The flags that send every message through libfabric.
pub const OFI: &str = "--mca pml cm --mca mtl ofi";

static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mpi");
    let mut glassmpi = Command::new(env!("CARGO_BIN_EXE_glassmpi"));
    glassmpi.env("GLASS_DEFER_FORTRAN", "1");
    run(glassmpi.args(["install", "--prefix"]).arg(&prefix)).succeeded();
    prefix
});

/// The tree that `glassmpi install` wrote for this test run.
pub fn prefix() -> &'static Path {
    &PREFIX
}

/// The root of the workspace.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A folder that goes away when dropped.
pub fn scratch() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// An installed command, such as `mpiexec`, with no input and none of the developer's settings.
pub fn command(name: &str) -> Command {
    let mut command = Command::new(prefix().join("bin").join(name));
    let is_setting = |name: &str| {
        let starts = ["GLASS_MCA_", "OMPI_", "SLURM_", "MPIEXEC_", "LD_LIBRARY_PATH"];
        starts.iter().any(|start| name.starts_with(start))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.env("GLASS_DEFER_FORTRAN", "1");
    command.env("GLASS_MCA_mca_base_param_files", "/dev/null").stdin(Stdio::null());
    command
}

/// Compiles a C file, which must give no warning, into `folder`.
pub fn compile(source: &Path, folder: &Path, flags: &[&str]) -> PathBuf {
    let program = folder.join(source.file_stem().unwrap());
    let mut mpicc = command("mpicc");
    mpicc.args(["-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-o"]).arg(&program).arg(source);
    run(mpicc.args(flags).arg("-lm")).succeeded();
    program
}

/// Runs a command to its end.
pub fn run(command: &mut Command) -> Outcome {
    Running::start(command).finish(TIMEOUT)
}

/// Polls until `probe` gives something, or gives up after `limit`.
pub fn within<T>(limit: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + limit;
    loop {
        match probe() {
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
}

/// A command under way. Its output goes to files, which never fill up and can be read meanwhile.
pub struct Running {
    pub child: Child,
    line: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let writer = |file: &NamedTempFile| File::try_clone(file.as_file()).unwrap();
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
        let line = words.join(" ".as_ref()).to_string_lossy().into_owned();
        let child = command.stdout(writer(&stdout)).stderr(writer(&stderr)).spawn();
        let child = child.unwrap_or_else(|cause| panic!("cannot start {line}: {cause}"));
        Running { child, line, stdout, stderr }
    }

    /// Waits until standard output holds `text` this many times, and returns all of it.
    #[track_caller]
    pub fn await_output(&self, text: &str, times: usize) -> String {
        let printed = || Some(read(&self.stdout)).filter(|all| all.matches(text).count() >= times);
        let printed = within(TIMEOUT, printed);
        printed.unwrap_or_else(|| panic!("{text:?} never came:\n{}", self.outcome(None)))
    }

    /// Waits until standard error holds `text`, and returns all of it.
    #[track_caller]
    pub fn await_errors(&self, text: &str) -> String {
        let printed = within(TIMEOUT, || Some(read(&self.stderr)).filter(|all| all.contains(text)));
        printed.unwrap_or_else(|| panic!("{text:?} never came:\n{}", self.outcome(None)))
    }

    #[track_caller]
    pub fn finish(mut self, limit: Duration) -> Outcome {
        let status = within(limit, || self.child.try_wait().unwrap());
        assert!(status.is_some(), "it took more than {limit:?}:\n{}", self.outcome(None));
        self.outcome(status)
    }

    fn outcome(&self, status: Option<ExitStatus>) -> Outcome {
        let (stdout, stderr) = (read(&self.stdout), read(&self.stderr));
        Outcome { line: self.line.clone(), status, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into()
}

/// What a command did.
pub struct Outcome {
    line: String,
    status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    #[track_caller]
    pub fn succeeded(self) -> Outcome {
        assert!(self.code() == Some(0), "it failed:\n{self}");
        self
    }

    /// Asserts a non-zero exit, and that standard error holds each of `texts`.
    #[track_caller]
    pub fn failed_saying(self, texts: &[&str]) -> Outcome {
        assert!(self.code().is_some_and(|code| code != 0), "it should have failed:\n{self}");
        for text in texts {
            assert!(self.stderr.contains(text), "it did not say {text:?}:\n{self}");
        }
        self
    }

    /// Ranks print in any order.
    pub fn sorted_lines(&self) -> Vec<&str> {
        let mut lines: Vec<_> = self.stdout.lines().collect();
        lines.sort_unstable();
        lines
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Outcome { line, status, stdout, stderr } = self;
        let status = status.map_or("still running".into(), |status| status.to_string());
        write!(out, "$ {line}\n{status}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}
