//! An installed tree among other people's tools: compilers, build systems, shells, man, and the
//! files that earlier releases left.

mod book;
mod build_systems;
mod doctor;
mod exit_codes;
mod header;
mod manual;
mod stored;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;
use std::{env, iter};

use support::Outcome;

/// Runs a script in `folder`, with our `bin` first on `PATH` and no other hint of where MPI is.
/// `$TOP` is the top of the repository.
fn shell(folder: impl AsRef<Path>, script: &str) -> Outcome {
    let path = env::var_os("PATH").unwrap();
    let path = iter::once(support::prefix().join("bin")).chain(env::split_paths(&path));
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", script]).current_dir(&folder).env_clear();
    bash.env("PATH", env::join_paths(path).unwrap()).env("TOP", support::workspace());
    bash.env("GLASS_DEFER_FORTRAN", "1");
    support::run(bash.env("GLASS_MCA_mca_base_param_files", "/dev/null"))
}

#[track_caller]
fn assert_prints(outcome: &Outcome, texts: &[&str]) {
    for text in texts {
        assert!(outcome.stdout.contains(text), "it did not print {text:?}:\n{outcome}");
    }
}
