//! The `ofi` MTL, over libfabric's software providers and over `card.c`, which imitates the others.
//!
//! The tools are tried over it beside their other tests, in `tests/reports` and `tests/observe`.
//!
//! Every test needs libfabric and its headers, so all are ignored. Those named `matrix/…` are slow.
//! `NEWER_LIBFABRIC` names the file of a second release, for `faults/…` and `…/newer-…`.

mod faults;
mod programs;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Trial};
use support::{OFI, Outcome};
use tempfile::TempDir;

fn main() -> ExitCode {
    let trials = [programs::trials(), faults::trials()].into_iter().flatten();
    let trials = trials.map(|trial| trial.with_ignored_flag(true)).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn newer_library() -> String {
    std::env::var("NEWER_LIBFABRIC").expect("set NEWER_LIBFABRIC")
}

/// `card.c`, compiled.
fn card_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let (folder, source) = (support::scratch(), support::workspace().join("tests/ofi/card.c"));
        let built = support::compile(&source, folder.path(), &["-shared", "-fPIC"]);
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libcard.so");
        std::fs::rename(built, &kept).unwrap();
        kept
    });
    &LIBRARY
}

/// A folder with compiled programs, in which shell lines run.
struct Bench(TempDir);

impl Bench {
    /// Each source is named from the top of the workspace.
    fn with(sources: &[&str]) -> Bench {
        let folder = support::scratch();
        for source in sources {
            support::compile(&support::workspace().join(source), folder.path(), &[]);
        }
        Bench(folder)
    }

    /// In `line`, `$OFI` is the flags that choose the MTL, and `$CARDS` is `card.c`'s library.
    fn shell(&self, line: &str) -> Command {
        let path = format!("{}:{}", support::prefix().join("bin").display(), env!("PATH"));
        let mut shell = support::command("/bin/bash");
        shell.args(["-euc", line]).current_dir(&self.0).env("PATH", path).env("OFI", OFI);
        shell.env("GLASS_MCA_mtl_ofi_library", newer_library());
        shell.env("CARDS", card_library()).env("TOP", support::workspace());
        shell
    }

    fn run(&self, line: &str) -> Outcome {
        support::run(&mut self.shell(line))
    }

    /// Runs `line` on the login host of a new cluster of two hosts. That needs root.
    fn on_cluster(&self, line: &str) -> Outcome {
        let mut shell = self.shell(r#"exec "$TOP/tests/cluster/with-hosts" 2 bash -euc "$LINE""#);
        support::run(shell.env("LINE", line))
    }
}

/// Asserts that the output holds each of `texts`, however its lines are broken.
#[track_caller]
fn assert_says(outcome: &Outcome, texts: &[&str]) {
    let words = outcome.stdout.split_whitespace().chain(outcome.stderr.split_whitespace());
    let said = Vec::from_iter(words).join(" ");
    for text in texts {
        assert!(said.contains(text), "it did not say {text:?}:\n{outcome}");
    }
}
