//! Deadlock reports, crash reports, `--check` and `--debug`, on programs with mistakes in them.

mod background;
mod check;
mod crashes;
mod deadlocks;
mod debugger;
mod hangs;
mod replay;
mod stacks;
#[path = "../support/mod.rs"]
mod support;
mod vscode;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use support::{Outcome, Running, TIMEOUT};
use tempfile::TempDir;

/// One of this folder's C files, compiled.
struct Program {
    name: &'static str,
    source: String,
    path: PathBuf,
    folder: TempDir,
}

impl Program {
    fn new(name: &'static str, flags: &[&str]) -> Program {
        let file = support::workspace().join(format!("tests/reports/{name}.c"));
        let folder = support::scratch();
        let path = support::compile(&file, folder.path(), flags);
        Program { name, source: fs::read_to_string(file).unwrap(), path, folder }
    }

    /// `FILE:LINE` of the line that ends with this comment.
    fn line(&self, comment: &str) -> String {
        let index = self.source.lines().position(|line| line.ends_with(&format!("// {comment}")));
        format!("{}.c:{}", self.name, index.unwrap() + 1)
    }

    fn command(&self, flags: &str, scene: &str) -> Command {
        let mut mpiexec = support::command("mpiexec");
        mpiexec.args(flags.split_whitespace()).arg(&self.path).args(scene.split_whitespace());
        mpiexec.current_dir(&self.folder);
        mpiexec
    }

    fn run(&self, flags: &str, scene: &str) -> Outcome {
        support::run(&mut self.command(flags, scene))
    }

    /// These jobs mostly sleep, so they run side by side.
    fn run_together<const N: usize>(&self, flags: &str, scenes: [&str; N]) -> [Outcome; N] {
        let jobs = scenes.map(|scene| Running::start(&mut self.command(flags, scene)));
        jobs.map(|job| job.finish(TIMEOUT))
    }
}

/// Asserts a failure whose message holds each of `texts`, however its lines are broken.
#[track_caller]
fn assert_report(outcome: &Outcome, texts: &[&str]) {
    assert!(outcome.code().is_some_and(|code| code != 0), "it should have failed:\n{outcome}");
    let report = Vec::from_iter(outcome.stderr.split_whitespace()).join(" ");
    for text in texts {
        assert!(report.contains(text), "it did not say {text:?}:\n{outcome}");
    }
}

#[track_caller]
fn assert_says(report: &str, texts: &[impl AsRef<str>]) {
    let joined = Vec::from_iter(report.split_whitespace()).join(" ");
    for text in texts.iter().map(AsRef::as_ref) {
        assert!(joined.contains(text), "it did not say {text:?}:\n{report}");
    }
}
