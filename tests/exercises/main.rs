//! The exercises, through the installed command: each is proved, the book lists each, and a learner's
//! mistakes are met with help. One folder serves all tests, so that the layers are built once.

mod book;
mod learner;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use crate::support::{Outcome, Running};

/// The first check in Rust builds four layers and all that they depend on.
const TIMEOUT: Duration = Duration::from_secs(900);

/// The space in its name is part of the test.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("my exercises");
    support::run(support::command("glassmpi").args(["exercise", "start"]).arg(&folder)).succeeded();
    folder
});

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut glassmpi = support::command("glassmpi");
    glassmpi.arg("exercise").args(arguments).current_dir(folder).env("CARGO_NET_OFFLINE", "true");
    glassmpi
}

fn exercise(folder: &Path, arguments: &[&str]) -> Outcome {
    Running::start(&mut command(folder, arguments)).finish(TIMEOUT)
}

#[test]
fn starters_fail_solutions_pass_and_wrong_solutions_are_caught() {
    let book = support::workspace().join("book/src");
    let proved = exercise(&FOLDER, &["prove", "--folder", ".", "--book", book.to_str().unwrap()]);
    let proved = proved.succeeded();
    for name in book::names() {
        assert!(proved.stdout.contains(&format!("ok      {name}: solution")), "{proved}");
    }
}

#[test]
#[ignore = "needs clippy and rustfmt"]
fn starters_and_solutions_are_tidy() {
    exercise(&FOLDER, &["prove", "--folder", ".", "--lint"]).succeeded();
}

#[test]
fn a_wrong_solution_that_is_not_caught_fails_the_proof() {
    let drafts = support::scratch();
    let (original, draft) =
        (support::workspace().join("exercises/garbled"), drafts.path().join("draft"));
    std::fs::create_dir(&draft).unwrap();
    for file in ["exercise.toml", "starter.c", "solution.c"] {
        let text = std::fs::read_to_string(original.join(file)).unwrap();
        let harmless = text.replace(r#""(rows, 1, rows,""#, r#""(rows, 1, +columns,""#);
        std::fs::write(draft.join(file), harmless).unwrap();
    }
    let from = drafts.path().to_str().unwrap();
    let outcome = exercise(&FOLDER, &["prove", "--folder", ".", "--from", from, "draft"]);
    let outcome = outcome.failed_saying(&["1 of 5 proofs failed"]);
    assert!(outcome.stdout.contains("FAILED  draft: mends only the extent"), "{outcome}");
}
